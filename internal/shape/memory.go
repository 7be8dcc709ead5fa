package shape

import (
	"cmp"
	"slices"
)

// Memory is what one message or enum once had and has no longer. For a place, it is
// the members of its earlier types that its current type lacks.
//
// At most one member claims a number or a spelling: a live one, or else the
// retired one that had it last.
type Memory struct {
	Package Name
	Fields  []RetiredField
	Values  []RetiredValue
	// Deleted is set for a type that is gone. It is nil for one that was read from format 1.
	Deleted *DeletedType
}

// DeletedType is what is remembered of a type besides its members.
type DeletedType struct {
	IsEnum, Closed bool
	// WasRoot is set if nothing referred to it.
	WasRoot bool
}

// MemoryOf returns the memory of a type or a place, which is empty if it has none.
func (c *Contract) MemoryOf(name Name) *Memory { return cmp.Or(c.Retired[name], noMemory) }

var noMemory = &Memory{}

// RetiredField is a field as it last was. Its Oneof is the number of a live field that
// shared it, if there is one.
type RetiredField struct {
	Field
	Except Except
	// Stale is set once the name of its type no longer tells what travelled in it.
	Stale bool
}

// RetiredValue is an enum value as it last was.
type RetiredValue struct {
	Value
	Except Except
}

// Except lists what a retired member does not claim, because a later member
// took it over. A renamed field, for example, is retired except for its number.
type Except struct {
	Number    bool
	Spellings []string
}

// Sort puts the memory in its fixed order.
func (m *Memory) Sort() {
	slices.SortFunc(m.Fields, func(a, b RetiredField) int {
		return cmp.Or(
			cmp.Compare(a.Number, b.Number),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.JSONName, b.JSONName),
			a.Except.compare(b.Except),
		)
	})
	slices.SortFunc(m.Values, func(a, b RetiredValue) int {
		return cmp.Or(
			cmp.Compare(a.Number, b.Number),
			slices.Compare(a.Spellings(), b.Spellings()),
			a.Except.compare(b.Except),
		)
	})
}

func (e Except) compare(other Except) int {
	switch {
	case e.Number == other.Number:
		return slices.Compare(e.Spellings, other.Spellings)
	case e.Number:
		return 1
	}
	return -1
}

// Acceptance records a risky or breaking change that somebody let through. It
// is history: it never excuses a later change.
type Acceptance struct {
	ID            string
	Rule          string
	Package       Name
	Subject       Name
	Reason        string
	Before, After string
}

// WithMemoryOf returns c with the memory of another contract added to its own.
func (c *Contract) WithMemoryOf(other *Contract) *Contract {
	both := *c
	both.Retired = map[Name]*Memory{}
	both.RetiredRPCs = map[Name]*RPC{}
	for _, from := range []*Contract{c, other} {
		for name, memory := range from.Retired {
			if both.Retired[name] == nil {
				both.Retired[name] = &Memory{Package: memory.Package}
			}
			into := both.Retired[name]
			into.Deleted = cmp.Or(into.Deleted, memory.Deleted)
			into.Fields = append(into.Fields, memory.Fields...)
			into.Values = append(into.Values, memory.Values...)
		}
		for name, rpc := range from.RetiredRPCs {
			if both.RetiredRPCs[name] == nil && c.RPCs[name] == nil {
				both.RetiredRPCs[name] = rpc
			}
		}
	}
	return &both
}

// WithoutReservations returns c without its reservations and its memory. Both
// only guard later changes: a peer that runs c is not hurt if another peer uses
// a number that c has retired.
func (c *Contract) WithoutReservations() *Contract {
	live := NewContract()
	live.RPCs = c.RPCs
	live.Services = c.Services
	live.Families = c.Families
	for name, m := range c.Messages {
		live.Messages[name] = new(*m)
		live.Messages[name].Reserved = Reserved{}
	}
	for name, e := range c.Enums {
		live.Enums[name] = new(*e)
		live.Enums[name].Reserved = Reserved{}
	}
	return live
}
