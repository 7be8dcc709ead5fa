package fleet

import (
	"context"
	"maps"
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Affected returns, by the subject of a change, the live applications that it would
// hurt if a peer of theirs ran current. One whose own shape lacks the subject, or
// that uses nothing that reaches it, is not among them.
func (j *Judge) Affected(
	ctx context.Context, current *shape.Contract, live []App,
) (map[shape.Name][]*api.Deployment, error) {
	affected := map[shape.Name][]*api.Deployment{}
	for _, app := range live {
		subjects, err := j.subjectsThatHurt(ctx, app, current)
		if err != nil {
			return nil, err
		}
		for subject := range subjects {
			affected[subject] = append(affected[subject], app.Deployment)
		}
	}
	return affected, nil
}

func (j *Judge) subjectsThatHurt(ctx context.Context, app App, current *shape.Contract) (map[shape.Name]bool, error) {
	peer := App{Deployment: &api.Deployment{Application: &api.Application{Role: Opposite(app.Role())}}, Shape: current}
	exchange, err := j.between(ctx, app, peer, j.usage(peer), true)
	if err != nil {
		return nil, err
	}
	subjects := map[shape.Name]bool{}
	for _, f := range exchange.Findings {
		if f.Rule != compat.RPCUnserved {
			subjects[f.Subject] = true
		}
	}
	if app.Role() == server {
		return subjects, nil // A server is not hurt by an rpc that nobody calls any more.
	}
	for _, name := range j.usage(app).names {
		if current.RPCs[name] == nil && current.Messages[name] == nil {
			subjects[name] = true
		}
	}
	return subjects, nil
}

// Unused returns, in order, the rpcs of a contract that no live client calls.
func (j *Judge) Unused(c *shape.Contract, live []App) []shape.Name {
	unused := maps.Clone(c.RPCs)
	seen := map[*usage]bool{}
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
