package shape

import (
	"cmp"
	"slices"
)

// Origin says how a type came into the contract. The less, the more of it is known.
type Origin uint8

const (
	// Own types are declared in the inputs.
	Own Origin = iota
	// Imported types are declared elsewhere and reached from an own one.
	Imported
	// External marks a message whose definition is absent. It appears in a
	// contract only to hold the extensions that the inputs declare for it.
	External
)

// Message is the shape of a message.
type Message struct {
	Name    Name
	Package Name
	Origin  Origin
	// Fields includes extensions, and is ordered by number.
	Fields          []Field
	Reserved        Reserved
	ExtensionRanges Ranges
	MessageSet      bool

	Pos Pos
	// Editions is set when the source spells reserved names without quotes.
	// Like Pos it only serves diagnostics.
	Editions bool
}

// SortFields puts Fields in order and gives each oneof its canonical identity.
// On entry, fields share a non-zero Oneof exactly when they share a oneof.
func (m *Message) SortFields() {
	slices.SortStableFunc(m.Fields, func(a, b Field) int { return cmp.Compare(a.Number, b.Number) })
	var members map[int32][]int
	for i := range m.Fields {
		if id := m.Fields[i].Oneof; id != 0 {
			if members == nil {
				members = map[int32][]int{}
			}
			members[id] = append(members[id], i)
		}
	}
	for _, indexes := range members {
		id := m.Fields[indexes[0]].Number
		if len(indexes) == 1 {
			id = 0
			m.Fields[indexes[0]].AloneInOneof = true
		}
		for _, i := range indexes {
			m.Fields[i].Oneof = id
		}
	}
}

// Field returns the field with the given number, or nil.
func (m *Message) Field(number int32) *Field {
	i, ok := slices.BinarySearchFunc(m.Fields, number, func(f Field, n int32) int { return cmp.Compare(f.Number, n) })
	if !ok {
		return nil
	}
	return &m.Fields[i]
}

// SameShape reports whether the two have the same wire facts, whatever their
// names and origins.
func (m *Message) SameShape(other *Message) bool {
	if len(m.Fields) != len(other.Fields) {
		return false
	}
	for i := range m.Fields {
		if !m.Fields[i].SameShape(&other.Fields[i]) {
			return false
		}
	}
	return m.MessageSet == other.MessageSet &&
		m.Reserved.Equal(other.Reserved) &&
		slices.Equal(m.ExtensionRanges, other.ExtensionRanges)
}
