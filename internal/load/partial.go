package load

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load/reflection"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// CompletePair is CompleteFrom for two contracts that may both be partial.
func CompletePair(before, after *shape.Contract) (*shape.Contract, *shape.Contract) {
	if after.Partial {
		before = Standalone(before)
		return before, CompleteFrom(after, before)
	}
	return CompleteFrom(before, after), after
}

// CompleteFrom returns a contract as it is to be compared with another. That changes
// only a server's: what reflection cannot show is taken from the other, and the
// services that frameworks add are left out unless the other has them.
func CompleteFrom(c, other *shape.Contract) *shape.Contract {
	if !c.Partial {
		return c
	}
	wanted := map[shape.Name]bool{}
	for _, r := range other.RPCs {
		wanted[r.Service()] = true
	}
	served := c.Served(func(r *shape.RPC) bool {
		return wanted[r.Service()] || !reflection.IsInfrastructure(string(r.Service()))
	})
	return fillIn(served, other)
}

// Standalone is CompleteFrom where there is no other contract.
func Standalone(c *shape.Contract) *shape.Contract { return CompleteFrom(c, shape.NewContract()) }

// fillIn returns a partial contract with what it cannot show taken from
// another: the types and extensions that it lacks, and which types are imported.
// Rpcs are never taken, so a missing one still is a break.
func fillIn(partial, other *shape.Contract) *shape.Contract {
	whole := *partial
	whole.Partial = false
	whole.Messages = maps.Clone(partial.Messages)
	whole.Enums = maps.Clone(partial.Enums)
	for name, known := range other.Messages {
		switch seen := partial.Messages[name]; {
		case seen != nil:
			whole.Messages[name] = completeMessage(*seen, known)
		case partial.Enums[name] == nil:
			whole.Messages[name] = known
		}
	}
	for name, known := range other.Enums {
		switch seen := partial.Enums[name]; {
		case seen != nil:
			completed := *seen
			completed.Origin = known.Origin
			whole.Enums[name] = &completed
		case partial.Messages[name] == nil:
			whole.Enums[name] = known
		}
	}
	return &whole
}

// completeMessage adds the known extensions that reflection did not show.
func completeMessage(seen shape.Message, known *shape.Message) *shape.Message {
	if known.Origin != shape.External && seen.Origin != shape.External {
		seen.Origin = known.Origin
	}
	visible := seen
	for _, f := range known.Fields {
		isSeen := func(other shape.Field) bool { return other.Name == f.Name || other.Number == f.Number }
		if f.IsExtension() && seen.ExtensionRanges.Contains(f.Number) && !slices.ContainsFunc(visible.Fields, isSeen) {
			seen.Fields = append(slices.Clip(seen.Fields), f)
		}
	}
	if len(seen.Fields) > len(visible.Fields) {
		seen.SortFields()
	}
	return &seen
}
