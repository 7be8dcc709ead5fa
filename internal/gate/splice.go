package gate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// splice returns a contract that has what is selected from next, and all else
// from frozen. So a narrowed freeze records what it judged, and nothing more.
//
// isDeleted says whether a type that next lacks is known to be gone from the sources.
func (s selection) splice(next, frozen *shape.Contract, isDeleted func(shape.Name) bool) *shape.Contract {
	s.reached = s.replaceable(next, frozen, isDeleted)
	sources := []spliceSource{
		{next, s.hasMember},
		{frozen, func(pkg, owner shape.Name, isExtension bool) bool { return !s.hasMember(pkg, owner, isExtension) }},
	}
	spliced := shape.NewContract()
	spliced.Accepted = next.Accepted
	for _, source := range sources {
		source.addDefinitions(spliced)
	}
	for _, source := range sources {
		source.addExtensions(spliced)
	}
	for _, source := range sources {
		source.addMemory(spliced)
		source.addFacts(spliced)
	}
	s.keepOrigins(spliced, frozen)
	s.keepUnrecorded(spliced, frozen)
	spliced.Families.Sort()
	return spliced
}

// replaceable returns the reached types, less those that next lacks and that must
// stay: the rest of the contract still holds them, or they may only be missing from the inputs.
func (s selection) replaceable(next, frozen *shape.Contract, isDeleted func(shape.Name) bool) map[shape.Name]bool {
	var unselected []shape.Name
	for name := range frozen.Messages {
		if !s.reached[name] {
			unselected = append(unselected, name)
		}
	}
	for _, rpc := range frozen.RPCs {
		if !s.named.Has(rpc.Package()) {
			unselected = append(unselected, rpc.Request.Message, rpc.Response.Message)
		}
	}
	stillHeld := frozen.Reached(unselected...)

	replaceable := maps.Clone(s.reached)
	maps.DeleteFunc(replaceable, func(name shape.Name, _ bool) bool {
		_, origin, _ := describe(frozen, name)
		return !isType(next, name) && (stillHeld[name] || origin == shape.Own && !isDeleted(name))
	})
	return replaceable
}

// keepOrigins leaves it to a package's own freeze to say whether it is an import.
func (s selection) keepOrigins(spliced, frozen *shape.Contract) {
	for name := range s.reached {
		pkg, origin, wasDefined := describe(frozen, name)
		if !wasDefined || s.named.Has(pkg) {
			continue
		}
		if m := spliced.Messages[name]; m != nil && m.Origin != shape.External {
			m.Origin = origin
		} else if e := spliced.Enums[name]; e != nil {
			e.Origin = origin
		}
	}
}

// keepUnrecorded leaves it to a package's own freeze to start recording a family,
// since only that sees all of its facts.
func (s selection) keepUnrecorded(spliced, frozen *shape.Contract) {
	for family, facts := range spliced.Families {
		isFrozen := frozen.Packages()
		maps.DeleteFunc(facts, func(pkg shape.Name, _ []shape.Fact) bool {
			return !s.named.Has(pkg) && isFrozen[pkg] && !frozen.Families[family].Records(pkg)
		})
	}
}

// spliceSource is a contract, with the test for what is taken from it. What it
// adds to another contract is a copy.
type spliceSource struct {
	*shape.Contract
	gives func(pkg, owner shape.Name, isExtension bool) bool
}

func (s spliceSource) addDefinitions(to *shape.Contract) {
	for name, rpc := range s.RPCs {
		if s.gives(rpc.Package(), name, false) {
			to.RPCs[name] = rpc
		}
	}
	for name, m := range s.Messages {
		if m.Origin != shape.External && s.gives(m.Package, name, false) {
			own := *m
			own.Fields = slices.DeleteFunc(slices.Clone(m.Fields), func(f shape.Field) bool { return f.IsExtension() })
			to.Messages[name] = &own
		}
	}
	for name, e := range s.Enums {
		if s.gives(e.Package, name, false) {
			to.Enums[name] = new(*e)
		}
	}
}

// addExtensions leaves out one whose number was taken in a change that was judged.
func (s spliceSource) addExtensions(to *shape.Contract) {
	for name, m := range s.Messages {
		extendee := to.Messages[name]
		if extendee == nil {
			extendee = &shape.Message{Name: name, Origin: shape.External}
		}
		var extensions []shape.Field
		for _, f := range m.Fields {
			if f.IsExtension() && s.gives(f.Package, name, true) && extendee.Field(f.Number) == nil {
				extensions = append(extensions, f)
			}
		}
		if len(extensions) > 0 {
			extendee.Fields = append(extendee.Fields, extensions...)
			extendee.SortFields()
			to.Messages[name] = extendee
		}
	}
}

// addMemory takes a type's retired extensions with the type, whoever declared them.
func (s spliceSource) addMemory(to *shape.Contract) {
	for name, rpc := range s.RetiredRPCs {
		if s.gives(rpc.Package(), name, false) {
			to.RetiredRPCs[name] = rpc
		}
	}
	for name, memory := range s.Retired {
		if to.Retired[name] == nil {
			to.Retired[name] = &shape.Memory{}
		}
		kept := to.Retired[name]
		for _, f := range memory.Fields {
			if s.gives(f.Home(memory.Package), name, false) && !isLiveExtension(to.Messages[name], &f.Field) {
				kept.Fields = append(kept.Fields, f)
			}
		}
		if s.gives(memory.Package, name, false) {
			kept.Package = cmp.Or(kept.Package, memory.Package)
			kept.Deleted = cmp.Or(kept.Deleted, memory.Deleted)
			kept.Values = append(kept.Values, memory.Values...)
		}
		kept.Sort()
	}
}

// isLiveExtension spots an extension that only seems retired, because its package
// is not selected.
func isLiveExtension(m *shape.Message, f *shape.Field) bool {
	if m == nil || !f.IsExtension() {
		return false
	}
	live := m.Field(f.Number)
	return live != nil && live.Name == f.Name && live.Package == f.Package
}

// addFacts takes a fact with the type that it is about, or whose member it is about.
func (s spliceSource) addFacts(to *shape.Contract) {
	for family, byPackage := range s.Families {
		inResult := to.Packages()
		for pkg, facts := range byPackage {
			if !inResult[pkg] {
				continue
			}
			to.Families.Record(family, pkg)
			for _, fact := range facts {
				owner := fact.Subject
				if !isType(s.Contract, owner) {
					owner = owner.Parent()
				}
				if s.gives(pkg, owner, false) {
					to.Families.Record(family, pkg, fact)
				}
			}
		}
	}
}
