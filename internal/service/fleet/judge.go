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

// Judge compares each two shapes once, however many applications run them. It
// is for one goroutine.
type Judge struct {
	ruler       *gate.Ruler
	lineage     lineage
	comparisons map[[2]*shape.Contract]*compat.Result
	usages      map[usageKey]*usage
	meetings    map[meeting]Exchange
	gaps        map[gapKey]*compat.Finding
}

// NewJudge returns a judge under a contract's policy, with the memory in the
// heads of its lines.
func NewJudge(policy gate.Policy, heads ...*shape.Contract) *Judge {
	return &Judge{
		ruler: gate.NewRuler(policy), lineage: newLineage(heads),
		comparisons: map[[2]*shape.Contract]*compat.Result{}, usages: map[usageKey]*usage{},
		meetings: map[meeting]Exchange{}, gaps: map[gapKey]*compat.Finding{},
	}
}

// Rule applies the policy to findings.
func (j *Judge) Rule(findings []*compat.Finding) gate.Rulings { return j.ruler.RuleAll(findings) }

// Comparisons is how many pairs of shapes were compared.
func (j *Judge) Comparisons() int { return len(j.comparisons) }

// Exchange is what passes between two applications.
type Exchange struct {
	// Any is false for two that have nothing to do with each other.
	Any bool
	// Findings are those that are not safe. Old is the peer, and new the candidate.
	Findings []*compat.Finding
}

type meeting struct {
	peer, candidate *usage
	role            api.ApplicationRole
	latent          bool
}

// Between judges a candidate against one peer of the other role.
func (j *Judge) Between(ctx context.Context, peer, candidate App) (Exchange, error) {
	return j.between(ctx, peer, candidate, j.usage(candidate), false)
}

func (j *Judge) between(ctx context.Context, peer, candidate App, ours *usage, latent bool) (Exchange, error) {
	key := meeting{j.usage(peer), ours, candidate.Role(), latent}
	exchange, known := j.meetings[key]
	if known {
		return exchange, ctx.Err()
	}
	flow := compat.Flow{Outward: compat.OldToNew, Latent: latent}
	if candidate.Role() == client || candidate.Role() == writer {
		flow.Outward = compat.NewToOld
	}
	if usesRPCs(candidate.Role()) {
		calling, serving, caller, gap := key.peer, ours, peer, candidateLacksIt
		if candidate.Role() == client {
			calling, serving, caller, gap = ours, key.peer, candidate, serverLacksIt
		}
		for _, name := range calling.names {
			if serving.has[name] {
				flow.RPCs = append(flow.RPCs, name)
			} else if serving.services[name.Parent()] {
				exchange.Findings = append(exchange.Findings, j.unserved(caller.Shape.RPCs[name], gap, candidate))
			}
		}
	} else {
		result, err := j.compare(ctx, peer, candidate)
		if err != nil {
			return Exchange{}, err
		}
		flow.Messages = j.sharedMessages(result, peer, candidate, ours)
	}
	if len(flow.RPCs)+len(flow.Messages) > 0 {
		result, err := j.compare(ctx, peer, candidate)
		if err != nil {
			return Exchange{}, err
		}
		exchange.Any = true
		exchange.Findings = append(exchange.Findings, slices.DeleteFunc(result.Within(flow), j.isSafe)...)
	}
	exchange.Any = exchange.Any || len(exchange.Findings) > 0
	j.meetings[key] = exchange
	return exchange, nil
}

// sharedMessages lets a message that one side names, or has as a root, count
// for a side that named none: there it may be part of another as well.
func (j *Judge) sharedMessages(result *compat.Result, peer, candidate App, ours *usage) (shared []shape.Name) {
	theirs := j.usage(peer)
	for _, name := range theirs.names {
		if now := result.NewName(name); ours.has[now] || len(candidate.GetUses()) == 0 && candidate.Shape.Messages[now] != nil {
			shared = append(shared, name)
		}
	}
	for _, name := range ours.names {
		if !theirs.has[name] && len(peer.GetUses()) == 0 && peer.Shape.Messages[name] != nil {
			shared = append(shared, name)
		}
	}
	return shared
}

func (j *Judge) compare(ctx context.Context, peer, candidate App) (*compat.Result, error) {
	key := [2]*shape.Contract{peer.Shape, candidate.Shape}
	if j.comparisons[key] == nil {
		result, err := gate.Compare(ctx, peer.Shape, candidate.Shape, compat.Options{Unrelated: j.lineage.unrelated})
		if err != nil {
			return nil, err
		}
		j.comparisons[key] = result
	}
	return j.comparisons[key], nil
}

func (j *Judge) isSafe(f *compat.Finding) bool { return !j.ruler.Rule(f).Harmful() }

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
	harm, worst := Harm{Peers: map[string][]*api.Deployment{}}, map[string]*compat.Finding{}
	add := func(f *compat.Finding, peers ...*api.Deployment) {
		if first := worst[f.Digest]; first == nil || first != f && j.ruler.Rule(f).Verdict > j.ruler.Rule(first).Verdict {
			worst[f.Digest] = f
		}
		harm.Peers[f.Digest] = append(harm.Peers[f.Digest], peers...)
	}
	// hosted has the services that other servers go on hosting, and vacated those
	// of the records that the candidate replaces.
	ours, hosted, vacated := j.usage(candidate), map[shape.Name]bool{}, map[shape.Name]bool{}
	for _, app := range live {
		if app.Role() == server && Replaces(candidate.Deployment, app.Deployment, keep) {
			maps.Copy(vacated, j.usage(app).services)
		} else if app.Role() == server {
			maps.Copy(hosted, j.usage(app).services)
		}
	}
	maps.DeleteFunc(vacated, func(service shape.Name, _ bool) bool { return hosted[service] || ours.services[service] })
	for _, peer := range live {
		if peer.Role() != Opposite(candidate.Role()) {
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
			add(f, peer.Deployment)
		}
		for i := 0; len(vacated) > 0 && i < len(j.usage(peer).names); i++ {
			if name := j.usage(peer).names[i]; vacated[name.Parent()] {
				add(j.unserved(peer.Shape.RPCs[name], candidateLacksIt, candidate), peer.Deployment)
			}
		}
	}
	for _, name := range ours.names {
		if candidate.Role() == client && !hosted[name.Parent()] {
			add(j.unserved(candidate.Shape.RPCs[name], nobodyServesIt, candidate), candidate.Deployment)
		}
	}
	findings := slices.Collect(maps.Values(worst))
	compat.SortByPosition(findings)
	harm.Rulings = j.Rule(findings)
	return harm, nil
}

// Affected returns, by the subject of a change, the live applications that would
// meet it if a peer of theirs ran current. One whose own shape lacks the
// subject, or that uses nothing that holds it, is not among them.
func (j *Judge) Affected(ctx context.Context, current *shape.Contract, live []App) (map[shape.Name][]*api.Deployment, error) {
	affected := map[shape.Name][]*api.Deployment{}
	for _, app := range live {
		peer := App{&api.Deployment{Application: &api.Application{Role: Opposite(app.Role())}}, current}
		subjects := map[shape.Name]bool{}
		exchange, err := j.between(ctx, app, peer, j.usage(peer), true)
		if err != nil {
			return nil, err
		}
		for _, f := range exchange.Findings {
			subjects[f.Subject] = subjects[f.Subject] || f.Rule != compat.RPCUnserved
		}
		// A server is none the worse for an rpc that nobody calls any more.
		for _, name := range j.usage(app).names {
			if app.Role() != server && current.RPCs[name] == nil && current.Messages[name] == nil {
				subjects[name] = true
			}
		}
		for subject, isHurt := range subjects {
			if isHurt {
				affected[subject] = append(affected[subject], app.Deployment)
			}
		}
	}
	return affected, nil
}

// Unused returns, in order, the rpcs of a contract that no live client calls.
func (j *Judge) Unused(c *shape.Contract, live []App) []shape.Name {
	unused, seen := maps.Clone(c.RPCs), map[*usage]bool{}
	for _, app := range live {
		if u := j.usage(app); app.Role() == client && !seen[u] {
			seen[u] = true
			for _, name := range u.names {
				delete(unused, name)
			}
		}
	}
	return slices.Sorted(maps.Keys(unused))
}
