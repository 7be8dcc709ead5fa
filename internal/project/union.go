package project

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// union returns what two projects had frozen, as one contract. Where both have a
// type, the project that declares it wins over one that imports it, and else the first.
func union(first, second *shape.Contract) *shape.Contract {
	both := shape.NewContract()
	for _, c := range []*shape.Contract{second, first} {
		maps.Copy(both.RPCs, c.RPCs)
		maps.Copy(both.RetiredRPCs, c.RetiredRPCs)
		maps.Copy(both.Retired, c.Retired)
		maps.Copy(both.Messages, c.Messages)
		maps.Copy(both.Enums, c.Enums)
		for family, facts := range c.Families {
			for pkg, list := range facts {
				both.Families.Record(family, pkg, list...)
			}
		}
	}
	takeMemory := func(name shape.Name) {
		delete(both.Retired, name)
		if memory := second.Retired[name]; memory != nil {
			both.Retired[name] = memory
		}
	}
	for name, m := range second.Messages {
		if m.Origin < both.Messages[name].Origin {
			both.Messages[name] = m
			takeMemory(name)
		}
	}
	for name, e := range second.Enums {
		if e.Origin < both.Enums[name].Origin {
			both.Enums[name] = e
			takeMemory(name)
		}
	}
	maps.DeleteFunc(both.RetiredRPCs, func(name shape.Name, _ *shape.RPC) bool { return both.RPCs[name] != nil })
	both.Families.Sort()
	both.Accepted = slices.Concat(first.Accepted, second.Accepted)
	return both
}
