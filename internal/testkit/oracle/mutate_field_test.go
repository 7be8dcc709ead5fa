package oracle_test

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

func onMessage(change func(author, *message)) func(author) {
	return func(a author) { change(a, pick(a.dice, a.messages...)) }
}

func onField(change func(author, *message, *field)) func(author) {
	return onMessage(func(a author, m *message) {
		if len(m.fields) > 0 {
			change(a, m, &m.fields[a.IntN(len(m.fields))])
		}
	})
}

// onFreeField is onField for a change of name or number.
func onFreeField(change func(author, *message, *field)) func(author) {
	return onField(func(a author, m *message, f *field) {
		if f.pin() {
			change(a, m, f)
		}
	})
}

func renumberField(a author, m *message, f *field) {
	a.mostlyReserve(&m.declaration, f.number)
	f.number = m.newNumber()
	if f.extension {
		f.number += firstExtension
	}
}

func removeField(a author, m *message, f *field) {
	gone := *f
	if !gone.extension {
		a.mostlyReserve(&m.declaration, gone.number, gone.name)
		m.retired = append(m.retired, gone)
	}
	m.fields = slices.DeleteFunc(m.fields, func(other field) bool { return other.id == gone.id })
}

// enumStandIns are the numbers that replace an enum, most often the one that it is on the wire.
var enumStandIns = []protoreflect.Kind{
	protoreflect.Int32Kind, protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Uint32Kind,
}

var fieldMutations = []mutation{
	{"add a field", onMessage(func(a author, m *message) { a.newField(m) })},
	{"add a group", onMessage(author.newGroup)},
	{"add an extension", onMessage(func(a author, m *message) {
		if m.lastExtension != 0 {
			a.newExtension(m)
		}
	})},
	{"remove a field", onFreeField(removeField)},
	{"bring a field back", onMessage(func(_ author, m *message) {
		if len(m.retired) == 0 {
			return
		}
		back := m.retired[0]
		if !slices.ContainsFunc(m.fields, func(f field) bool { return f.clashes(back.member) }) {
			m.release(back.number, back.name)
			m.fields = append(m.fields, back)
			m.retired = m.retired[1:]
		}
	})},
	{"renumber a field", onFreeField(renumberField)},
	{"swap field numbers", onFreeField(func(a author, m *message, f *field) {
		if other := &m.fields[a.IntN(len(m.fields))]; other.extension == f.extension && other.pin() {
			f.number, other.number = other.number, f.number
		}
	})},
	{"give a field's number to a new one", onFreeField(func(a author, m *message, f *field) {
		if number := f.number; !f.extension {
			f.number = m.newNumber()
			a.newField(m).number = number
		}
	})},
	{"rename a field", onFreeField(func(a author, _ *message, f *field) {
		if a.oneIn(2) {
			f.jsonName = f.jsonKey()
		}
		f.name = a.newFieldName()
	})},
	{"replace a field under its JSON key", onFreeField(func(a author, m *message, f *field) {
		if !f.extension {
			a.mostlyReserve(&m.declaration, f.number, f.name)
			f.jsonName = f.jsonKey()
			f.name = a.newFieldName()
			f.number = m.newNumber()
		}
	})},
	{"change a JSON key", onFreeField(func(a author, _ *message, f *field) {
		f.jsonName = pick(a.dice, "", f.name, a.newName("label"))
	})},
	{"hand a JSON key to a new field", onFreeField(func(a author, m *message, f *field) {
		if key := f.jsonKey(); !f.extension && key != camelCase(f.name) {
			f.jsonName = a.newName("label")
			a.newField(m).jsonName = key
		}
	})},
	{"put a field on a reservation", onMessage(func(a author, m *message) {
		takeReservation(&m.declaration, func() *member { return &a.newField(m).member })
	})},
	{"change a field to any type", onField(func(a author, _ *message, f *field) { f.typ = a.anyType() })},
	{"change a scalar", onField(func(a author, _ *message, f *field) {
		if f.typ.id == 0 && f.typ.wellKnown == "" {
			f.typ = a.anyScalar()
		}
	})},
	{"change between enum and number", onField(func(a author, _ *message, f *field) {
		if f.typ.kind == protoreflect.EnumKind {
			f.typ = typeRef{kind: pick(a.dice, enumStandIns...)}
		} else if f.typ.kind == protoreflect.Int32Kind && len(a.enums) > 0 {
			f.typ = pick(a.dice, a.enums...).ref()
		}
	})},
	{"wrap or unwrap a scalar", onField(func(_ author, _ *message, f *field) {
		for _, name := range wellKnownMessages {
			for _, kind := range scalarKinds {
				if !strings.EqualFold(name, kind.String()+"Value") {
					continue
				}
				if f.typ.wellKnown == name {
					f.typ = typeRef{kind: kind}
					return
				} else if f.typ.kind == kind {
					f.typ = typeRef{kind: protoreflect.MessageKind, wellKnown: name}
					return
				}
			}
		}
	})},
	{"change a well-known type", onField(func(a author, _ *message, f *field) {
		if f.typ.kind == protoreflect.MessageKind {
			f.typ = a.anyWellKnown()
		}
	})},
	{"change a map's key", onField(func(a author, _ *message, f *field) { f.key = pick(a.dice, keyKinds...) })},
	{"change cardinality", onField(func(a author, _ *message, f *field) {
		f.label = pick(a.dice, implicit, optional, repeated, mapped)
	})},
	{"spell a map as a list of entries", onField(func(a author, _ *message, f *field) {
		if f.label == mapped {
			entry := a.newMessage(0)
			presence := pick(a.dice, implicit, optional)
			add := func(name string, t typeRef) {
				part := field{label: presence, typ: t, key: f.key, unchecked: f.unchecked}
				part.member = member{id: a.newIdentity(), name: name, number: entry.newNumber()}
				entry.fields = append(entry.fields, part)
			}
			add("key", typeRef{kind: f.key})
			add("value", f.typ)
			f.label = repeated
			f.typ = entry.ref()
		}
	})},
	{"toggle required", onField(func(_ author, _ *message, f *field) {
		if f.label == required {
			f.label = optional
		} else if f.label < required {
			f.label = required
		}
	})},
	{"toggle presence", onField(func(_ author, _ *message, f *field) {
		switch f.label {
		case implicit:
			f.label = optional
		case optional:
			f.label = implicit
		default:
		}
	})},
	{"change a default", onField(func(a author, _ *message, f *field) {
		f.preset = pick(a.dice, 0, a.anyPreset(f.typ))
	})},
	{"toggle packing", onField(func(_ author, _ *message, f *field) { f.expanded = !f.expanded })},
	{"toggle delimited encoding", onField(func(_ author, _ *message, f *field) { f.delimited = !f.delimited })},
	{"toggle UTF-8 checking", onField(func(_ author, _ *message, f *field) { f.unchecked = !f.unchecked })},
	{"move a field among oneofs", onField(func(a author, m *message, f *field) {
		f.oneof = pick(a.dice, "", "choice", pick(a.dice, m.fields...).oneof)
	})},
	{"wrap fields in a oneof", onMessage(func(a author, m *message) {
		name := a.newName("choice")
		for i := range m.fields {
			if !a.oneIn(3) {
				m.fields[i].oneof = name
			}
		}
	})},
	{"rename oneofs", onMessage(func(_ author, m *message) {
		for i := range m.fields {
			if m.fields[i].oneof != "" {
				m.fields[i].oneof += "_of"
			}
		}
	})},
	{"reorder fields", onMessage(func(_ author, m *message) { slices.Reverse(m.fields) })},
	{"change an extension range", onMessage(func(a author, m *message) {
		if !slices.ContainsFunc(m.fields, func(f field) bool { return !f.extension && f.number >= firstExtension }) {
			m.lastExtension = firstExtension + pick[int32](a.dice, 49, 99, 899)
		}
	})},
	{"turn extensions into fields", onMessage(func(_ author, m *message) {
		if slices.ContainsFunc(m.fields, func(f field) bool { return f.extension && f.pinned }) {
			return
		}
		m.lastExtension = 0
		for i := range m.fields {
			if f := &m.fields[i]; f.extension {
				f.extension = false
				f.pinned = true
			}
		}
	})},
}
