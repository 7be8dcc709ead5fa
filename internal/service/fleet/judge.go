package fleet

import (
	"context"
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
	anyPayloads compat.AnyPayloads
	lineage     lineage
	comparisons map[comparisonKey]*compat.Result
	usages      map[usageKey]*usage
	exchanges   map[exchangeKey]Exchange
	gaps        map[gapKey]*compat.Finding
}

// NewJudge returns a judge under a contract's policy, with the memory in the
// heads of its lines.
func NewJudge(policy gate.Policy, heads ...*shape.Contract) *Judge {
	return &Judge{
		ruler:       gate.NewRuler(policy),
		anyPayloads: policy.Any,
		lineage:     newLineage(heads),
		comparisons: map[comparisonKey]*compat.Result{},
		usages:      map[usageKey]*usage{},
		exchanges:   map[exchangeKey]Exchange{},
		gaps:        map[gapKey]*compat.Finding{},
	}
}

// Rule applies the policy to findings.
func (j *Judge) Rule(findings []*compat.Finding) gate.Rulings { return j.ruler.ApplyAll(findings) }

// Comparisons is how many pairs of shapes were compared.
func (j *Judge) Comparisons() int { return len(j.comparisons) }

// Exchange is what passes between two applications.
type Exchange struct {
	// Any is false for two that have nothing to do with each other.
	Any bool
	// Findings are those that are not safe. Old is the peer, and new the candidate.
	Findings []*compat.Finding
}

type exchangeKey struct {
	peer, candidate *usage
	role            api.ApplicationRole
	latent          bool
}

// Between judges a candidate against one peer of the opposite application role.
func (j *Judge) Between(ctx context.Context, peer, candidate App) (Exchange, error) {
	return j.between(ctx, peer, candidate, j.usage(candidate), false)
}

// between takes the candidate's usage, which is costly to look up for each peer.
// latent is as in compat.Flow, and is for a candidate that runs the whole contract.
func (j *Judge) between(ctx context.Context, peer, candidate App, ours *usage, latent bool) (Exchange, error) {
	key := exchangeKey{j.usage(peer), ours, candidate.Role(), latent}
	exchange, known := j.exchanges[key]
	if known {
		return exchange, ctx.Err()
	}
	flow := compat.Flow{Outward: compat.OldToNew, Latent: latent}
	if candidate.Role() == client || candidate.Role() == writer {
		flow.Outward = compat.NewToOld
	}
	if usesRPCs(candidate.Role()) {
		flow.RPCs, exchange.Findings = j.sharedRPCs(peer, candidate, ours)
		exchange.Any = len(exchange.Findings) > 0
		if len(flow.RPCs) == 0 {
			j.exchanges[key] = exchange
			return exchange, nil
		}
	}
	results, err := j.comparisonsOf(ctx, peer, candidate)
	if err != nil {
		return Exchange{}, err
	}
	for _, result := range results {
		if !usesRPCs(candidate.Role()) {
			flow.Messages = j.sharedMessages(result, peer, candidate, ours)
		}
		if len(flow.RPCs)+len(flow.Messages) == 0 {
			continue
		}
		findings := slices.DeleteFunc(result.Within(flow), j.isSafe)
		if !latent {
			findings = slices.DeleteFunc(findings, j.mayOnlyBeLeftOut)
		}
		exchange.Any = true
		exchange.Findings = append(exchange.Findings, findings...)
	}
	j.exchanges[key] = exchange
	return exchange, nil
}

// sharedRPCs returns the rpcs that one side calls and the other serves, and a
// finding for each called rpc that the server lacks in one of its services.
func (j *Judge) sharedRPCs(peer, candidate App, ours *usage) (shared []shape.Name, unserved []*compat.Finding) {
	calling, serving := j.usage(peer), ours
	caller := peer
	kind := candidateLacksIt
	if candidate.Role() == client {
		calling, serving = serving, calling
		caller = candidate
		kind = serverLacksIt
	}
	for _, name := range calling.names {
		if serving.has[name] {
			shared = append(shared, name)
		} else if serving.services[name.Parent()] {
			unserved = append(unserved, j.unserved(caller.Shape.RPCs[name], kind, candidate))
		}
	}
	return shared, unserved
}

// sharedMessages returns the messages that both sides use. A side that has named
// none uses any message that it has, even one that is also part of another.
func (j *Judge) sharedMessages(result *compat.Result, peer, candidate App, ours *usage) (shared []shape.Name) {
	theirs := j.usage(peer)
	for _, name := range theirs.names {
		newName := result.NewName(name)
		if ours.has[newName] || candidate.usesUnnamed(newName) {
			shared = append(shared, name)
		}
	}
	for _, name := range ours.names {
		if !theirs.has[name] && peer.usesUnnamed(name) {
			shared = append(shared, name)
		}
	}
	return shared
}

func (a App) usesUnnamed(message shape.Name) bool {
	return len(a.GetUses()) == 0 && a.Shape.Messages[message] != nil
}

// comparisonsOf returns one comparison, or two if a message's name has gone to another. A
// writer and a reader may then mean the old message, or whatever has the name.
func (j *Judge) comparisonsOf(ctx context.Context, peer, candidate App) ([]*compat.Result, error) {
	byPlace, err := j.compare(ctx, comparisonKey{peer: peer.Shape, candidate: candidate.Shape})
	if err != nil || usesRPCs(candidate.Role()) || !byPlace.HasTakeovers() {
		return []*compat.Result{byPlace}, err
	}
	byName, err := j.compare(ctx, comparisonKey{peer: peer.Shape, candidate: candidate.Shape, namesTravel: true})
	return []*compat.Result{byPlace, byName}, err
}

type comparisonKey struct {
	peer, candidate *shape.Contract
	namesTravel     bool
}

func (j *Judge) compare(ctx context.Context, key comparisonKey) (*compat.Result, error) {
	if j.comparisons[key] == nil {
		options := compat.Options{Unrelated: j.lineage.unrelated, Any: j.anyPayloads, NamesTravel: key.namesTravel}
		result, err := gate.Compare(ctx, key.peer, key.candidate, options)
		if err != nil {
			return nil, err
		}
		j.comparisons[key] = result
	}
	return j.comparisons[key], nil
}

// mayOnlyBeLeftOut spots a message that the candidate lacks and the contract still
// has. An application's shape may be a part of the contract, as reflection's is.
func (j *Judge) mayOnlyBeLeftOut(f *compat.Finding) bool {
	return f.Rule == compat.TypeRemoved && !j.lineage.removed[f.Subject]
}

func (j *Judge) isSafe(f *compat.Finding) bool { return !j.ruler.Apply(f).Harmful() }
