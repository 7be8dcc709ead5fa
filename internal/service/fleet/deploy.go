package fleet

import (
	"context"
	"maps"
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Harm is the findings about a candidate, each with the peers that it is about.
type Harm struct {
	Rulings gate.Rulings
	// Peers is by a finding's digest.
	Peers map[string][]*api.Deployment
	// Met counts the peers that exchange anything with the candidate.
	Met int
}

// CanDeploy judges a candidate against the live applications of its
// environment. keep is as for Replaces.
func (j *Judge) CanDeploy(ctx context.Context, candidate App, live []App, keep bool) (Harm, error) {
	harm := Harm{Peers: map[string][]*api.Deployment{}}
	worst := map[string]*compat.Finding{}
	add := func(f *compat.Finding, hurt App) {
		if earlier := worst[f.Digest]; earlier == nil || j.isWorse(f, earlier) {
			worst[f.Digest] = f
		}
		harm.Peers[f.Digest] = append(harm.Peers[f.Digest], hurt.Deployment)
	}
	ours := j.usage(candidate)
	hosted, abandoned := j.servicesAfter(candidate, live, keep)
	for _, peer := range live {
		if !peer.IsPeerOf(candidate) {
			continue
		}
		exchange, err := j.between(ctx, peer, candidate, ours, false)
		if err != nil {
			return Harm{}, err
		}
		if exchange.Any {
			harm.Met++
		}
		for _, f := range exchange.Findings {
			add(f, peer)
		}
		if len(abandoned) == 0 {
			continue
		}
		for _, name := range j.usage(peer).names {
			if abandoned[name.Parent()] {
				add(j.unserved(peer.Shape.RPCs[name], candidateLacksIt, candidate), peer)
			}
		}
	}
	for _, name := range ours.names {
		if candidate.Role() == client && !hosted[name.Parent()] {
			add(j.unserved(candidate.Shape.RPCs[name], nobodyServesIt, candidate), candidate)
		}
	}
	findings := slices.Collect(maps.Values(worst))
	compat.SortByPosition(findings)
	harm.Rulings = j.Rule(findings)
	return harm, nil
}

func (j *Judge) isWorse(f, other *compat.Finding) bool {
	return f != other && j.ruler.Apply(f).Verdict > j.ruler.Apply(other).Verdict
}

// servicesAfter returns the services that other servers go on hosting once the
// candidate runs, and those that only the servers that it replaces have.
func (j *Judge) servicesAfter(candidate App, live []App, keep bool) (hosted, abandoned map[shape.Name]bool) {
	hosted = map[shape.Name]bool{}
	abandoned = map[shape.Name]bool{}
	for _, app := range live {
		switch {
		case app.Role() != server:
		case Replaces(candidate.Deployment, app.Deployment, keep):
			maps.Copy(abandoned, j.usage(app).services)
		default:
			maps.Copy(hosted, j.usage(app).services)
		}
	}
	ours := j.usage(candidate).services
	maps.DeleteFunc(abandoned, func(service shape.Name, _ bool) bool { return hosted[service] || ours[service] })
	return hosted, abandoned
}
