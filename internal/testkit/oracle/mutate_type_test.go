package oracle_test

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

func onType(change func(author, *declaration)) func(author) {
	return func(a author) {
		if len(a.enums) > 0 && a.oneIn(3) {
			change(a, &pick(a.dice, a.enums...).declaration)
		} else {
			change(a, &pick(a.dice, a.messages...).declaration)
		}
	}
}

// copyOf declares a type with the members of t, if t is one of the schema's.
func (a author) copyOf(t typeRef) typeRef {
	if m := a.message(t.id); m != nil {
		c := m.clone()
		c.id = a.newIdentity()
		c.name = a.newName("Draft")
		c.parent = 0
		c.fields = slices.DeleteFunc(c.fields, func(f field) bool { return f.extension })
		a.messages = append(a.messages, c)
		return c.ref()
	}
	if e := a.enum(t.id); e != nil {
		// The names of its values need a scope of their own.
		c := e.clone()
		c.id = a.newIdentity()
		c.parent = a.newMessage(0).id
		a.enums = append(a.enums, c)
		return c.ref()
	}
	return t
}

func (a author) hasNested(id identity) bool {
	return slices.ContainsFunc(a.messages, func(m *message) bool { return m.parent == id }) ||
		slices.ContainsFunc(a.enums, func(e *enum) bool { return e.parent == id })
}

var typeMutations = []mutation{
	{"add a message", func(a author) { a.newField(a.newMessage(a.anyScope())) }},
	{"add an enum", func(a author) { a.newEnum(a.anyScope()) }},
	{"remove a type", onType(func(a author, d *declaration) {
		if len(a.messages) > 1 && !a.hasNested(d.id) {
			a.messages = slices.DeleteFunc(a.messages, func(m *message) bool { return m.id == d.id })
			a.enums = slices.DeleteFunc(a.enums, func(e *enum) bool { return e.id == d.id })
		}
	})},
	{"rename a type", onType(func(a author, d *declaration) { d.name = a.newName("Renamed") })},
	{"move a type", onType(func(a author, d *declaration) {
		// The values of a copied enum would clash with those of the original.
		hasCopiedEnum := slices.ContainsFunc(a.enums, func(e *enum) bool { return e.id != e.lineage })
		if scope := a.anyScope(); scope != d.id && !a.hasNested(d.id) && !hasCopiedEnum {
			d.parent = scope
		}
	})},
	{"point a field at a copy", onField(func(a author, _ *message, f *field) { f.typ = a.copyOf(f.typ) })},
	{"point a field at a new type", onField(func(a author, _ *message, f *field) {
		switch f.typ.kind {
		case protoreflect.EnumKind:
			f.typ = a.newEnum(0).ref()
		case protoreflect.MessageKind:
			m := a.newMessage(0)
			a.fill(m)
			f.typ = m.ref()
		default:
		}
	})},
	{"point a field at another message", onField(func(a author, _ *message, f *field) {
		if f.typ.kind == protoreflect.MessageKind {
			f.typ = pick(a.dice, a.messages...).ref()
		}
	})},
	{"add a reservation", onType(func(a author, d *declaration) {
		if a.enum(d.id) != nil {
			a.newReservation(d, "GONE")
		} else {
			a.newReservation(d, "gone")
		}
	})},
	{"drop reservations", onType(func(_ author, d *declaration) { d.reservations = nil })},
	{"rename the package", func(a author) {
		// That renames every extension too.
		for _, m := range a.messages {
			for i := range m.fields {
				if m.fields[i].extension && !m.fields[i].pin() {
					return
				}
			}
		}
		a.pkg = a.newName("shop.v")
	}},
	{"respell features", author.respell},
	{"change the syntax", func(a author) { a.syntax = pick(a.dice, syntaxes...) }},
}
