package oracle_test

import (
	"slices"
	"strings"
)

// styleMutations spell names anew, as a clean-up does, and often shift numbers under that cover.
var styleMutations = []mutation{
	{"restyle the values", onEnum(func(a author, e *enum) {
		if !pinAll(e.values, func(v *value) *member { return &v.member }) {
			return
		}
		a.hasFreeStyle = true
		prefix := pick(a.dice, "", e.name+"_", strings.ToUpper(e.name)+"_", "SHOP_")
		for i := range e.values {
			e.values[i].name = prefix + pick(a.dice, strings.ToLower, capitalized)(e.values[i].name)
		}
		if a.oneIn(2) {
			a.insertValue(e)
		}
	})},
	{"restyle the fields", onMessage(func(a author, m *message) {
		if !pinAll(m.fields, func(f *field) *member { return &f.member }) {
			return
		}
		a.hasFreeStyle = true
		style := pick(a.dice, camelCase, capitalized, strings.ToUpper)
		for i := range m.fields {
			if f := &m.fields[i]; !f.extension {
				f.name = style(f.name)
			}
		}
		if a.oneIn(2) {
			a.insertField(m)
		}
	})},
	{"restyle and renumber a field", onFreeField(func(a author, m *message, f *field) {
		if !f.extension {
			a.hasFreeStyle = true
			f.name = pick(a.dice, camelCase, capitalized)(f.name)
			renumberField(a, m, f)
		}
	})},
	{"swap two messages' names", onMessage(func(a author, m *message) {
		if other := pick(a.dice, a.messages...); !a.isRoot(m.id) && !a.isRoot(other.id) {
			m.name, other.name = other.name, m.name
		}
	})},
	{"give a place a stranger of the same name", onFreeField(func(a author, m *message, f *field) {
		t := f.typ
		was := a.message(t.id)
		removeField(a, m, f)
		a.retireIfUnused(t)
		if was != nil && a.message(t.id) == nil {
			stranger := a.newMessage(0)
			stranger.name = was.name
			a.newField(stranger)
			a.newField(m).typ = stranger.ref()
		}
	})},
	{"take over a message's name", onMessage(func(a author, m *message) {
		if a.hasNested(m.id) {
			return
		}
		other := a.newMessage(m.parent)
		a.fill(other)
		other.name = m.name
		m.name = "Legacy" + m.name
		a.newRPC()
		a.rpcs[len(a.rpcs)-1].response = other.ref()
	})},
}

func capitalized(name string) string {
	return strings.ToUpper(name[:1]) + strings.ToLower(name[1:])
}

// pinAll pins every member, and reports whether all were free.
func pinAll[T any](members []T, memberOf func(*T) *member) bool {
	allFree := true
	for i := range members {
		allFree = memberOf(&members[i]).pin() && allFree
	}
	return allFree
}

// insertValue adds a first value. Each of the others takes the number of the next.
func (a author) insertValue(e *enum) {
	inserted := a.newValue(e)
	others := e.values[:len(e.values)-1]
	for i := range slices.Backward(others) {
		others[i].number, inserted.number = inserted.number, others[i].number
	}
	e.values = append([]value{*inserted}, others...)
}

// insertField is like insertValue.
func (a author) insertField(m *message) {
	inserted := a.newField(m)
	for i := len(m.fields) - 2; i >= 0; i-- {
		if f := &m.fields[i]; !f.extension {
			f.number, inserted.number = inserted.number, f.number
		}
	}
}

// soleMutations come alone in a change. With another on top, nothing in the two files
// would say which field is which.
var soleMutations = []mutation{
	{"supersede a field", onFreeField(func(a author, m *message, f *field) {
		if name := f.name; !f.extension {
			f.name = pick(a.dice, name+"_deprecated", "legacy_"+name, "old_"+name)
			a.newField(m).name = name
		}
	})},
}
