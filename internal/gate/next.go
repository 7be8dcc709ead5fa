package gate

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Next returns the contract to freeze, if the outcome allows a freeze, and the
// packages whose frozen text that may change.
func (d *Decision) Next() (*shape.Contract, shape.Scope) {
	next := d.comparison.Next(d.Rulings.acceptances())
	keepBroughtMemory(next, d.comparison.New, d.start)
	if d.selection.reached == nil {
		return next, nil
	}
	return d.selection.splice(next, d.start), d.selection.packagesIn(next, d.start)
}

// keepBroughtMemory adds to next what the input itself remembers of each package
// that is frozen for the first time, as when a contract moves to or from a
// service. From then on the frozen contract keeps its own memory.
func keepBroughtMemory(next, input, frozen *shape.Contract) {
	if len(input.Retired)+len(input.RetiredRPCs) == 0 {
		return
	}
	isFrozen := frozen.Packages()
	for name, memory := range input.Retired {
		if !isFrozen[memory.Package] && next.Retired[name] == nil {
			next.Retired[name] = memory
		}
	}
	for name, rpc := range input.RetiredRPCs {
		if !isFrozen[rpc.Package()] {
			next.RetiredRPCs[name] = rpc
		}
	}
}

// packagesIn returns the named packages, and those of the reached types.
func (s selection) packagesIn(contracts ...*shape.Contract) shape.Scope {
	packages := map[shape.Pattern]bool{}
	for _, c := range contracts {
		for name := range s.reached {
			if pkg, _, isDefined := describe(c, name); isDefined {
				packages[shape.Pattern(pkg)] = true
			}
		}
	}
	return slices.Concat(s.named, slices.Sorted(maps.Keys(packages)))
}

// describe returns the package and the origin of a type that c holds in full.
func describe(c *shape.Contract, name shape.Name) (shape.Name, shape.Origin, bool) {
	if m := c.Messages[name]; m != nil && m.Origin != shape.External {
		return m.Package, m.Origin, true
	}
	if e := c.Enums[name]; e != nil {
		return e.Package, e.Origin, true
	}
	return "", 0, false
}
