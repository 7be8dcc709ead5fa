package oracle_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// pick returns the zero value if there is nothing to pick.
func pick[T any](d dice, choices ...T) (choice T) {
	if len(choices) > 0 {
		choice = choices[d.IntN(len(choices))]
	}
	return choice
}

var (
	keyKinds = []protoreflect.Kind{
		protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Uint32Kind, protoreflect.Uint64Kind,
		protoreflect.Sint32Kind, protoreflect.Sint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind,
		protoreflect.Sfixed32Kind, protoreflect.Sfixed64Kind, protoreflect.BoolKind,
		protoreflect.StringKind, protoreflect.StringKind, protoreflect.StringKind,
	}
	scalarKinds = slices.Concat(keyKinds, []protoreflect.Kind{
		protoreflect.FloatKind, protoreflect.DoubleKind, protoreflect.BytesKind,
	})

	wellKnownMessages = []string{
		"Any", "Duration", "Empty", "FieldMask", "ListValue", "Struct", "Timestamp", "Value",
		"BoolValue", "BytesValue", "DoubleValue", "FloatValue",
		"Int32Value", "Int64Value", "StringValue", "UInt32Value", "UInt64Value",
	}

	// A label that is listed more often is picked more often.
	labels = []label{implicit, implicit, implicit, optional, optional, optional, required, repeated, repeated, mapped}

	// Few names, so that unrelated messages have some in common.
	fieldNames = []string{"id", "key", "value", "unit_price", "seconds", "line_note"}
)

// author writes a schema and changes it.
type author struct {
	dice
	*schema
}

// generate keeps schemas small, so that changes often meet in one element.
func generate(d dice) *schema {
	for {
		a := author{d, &schema{syntax: pick(d, syntaxes...), pkg: "shop.v1"}}
		a.respell()
		for range 1 + a.IntN(3) {
			a.newMessage(a.anyScope())
		}
		for range 1 + a.IntN(2) {
			a.newEnum(a.anyScope())
		}
		for _, m := range slices.Clone(a.messages) {
			a.fill(m)
		}
		for range a.IntN(3) {
			a.newRPC()
		}
		if a.conform() {
			a.settle()
			return a.schema
		}
	}
}

func (a author) respell() {
	a.fileWide = features{a.oneIn(3), a.oneIn(3), a.oneIn(3), a.oneIn(3), a.oneIn(3)}
}

func (a author) newIdentity() identity {
	a.serial++
	return a.serial
}

func (a author) newName(stem string) string { return fmt.Sprint(stem, a.newIdentity()) }

func (a author) newFieldName() string { return a.newName(pick(a.dice, "note", "net_total")) }

func (d *declaration) newNumber() int32 {
	d.lastNumber++
	return d.lastNumber
}

func (a author) newDeclaration(stem string, parent identity) declaration {
	name := a.newName(stem)
	return declaration{id: a.serial, lineage: a.serial, parent: parent, name: name}
}

func (a author) anyScope() identity {
	if len(a.messages) > 0 && a.oneIn(3) {
		return pick(a.dice, a.messages...).id
	}
	return 0
}

func (a author) newMessage(parent identity) *message {
	m := &message{declaration: a.newDeclaration("Order", parent)}
	a.messages = append(a.messages, m)
	return m
}

func (m *message) ref() typeRef { return typeRef{kind: protoreflect.MessageKind, id: m.id} }

func (e *enum) ref() typeRef { return typeRef{kind: protoreflect.EnumKind, id: e.id} }

func (a author) fill(m *message) {
	for _, i := range a.Perm(len(fieldNames))[:1+a.IntN(4)] {
		a.newField(m).name = fieldNames[i]
	}
	if a.syntax != proto3 && a.oneIn(4) {
		m.lastExtension = firstExtension + 99
		a.newExtension(m)
	}
	if a.syntax != proto3 && a.oneIn(6) {
		a.newGroup(m)
	}
	if a.oneIn(4) {
		a.newReservation(&m.declaration, "gone")
	}
}

func (a author) newReservation(d *declaration, stem string) {
	if a.oneIn(2) {
		d.reservations = append(d.reservations, reservation{name: a.newName(stem), fresh: true})
	} else {
		d.reservations = append(d.reservations, reservation{number: d.newNumber(), fresh: true})
	}
}

// newField may ask for more than the syntax allows; conform sorts that out.
func (a author) newField(m *message) *field {
	f := field{
		member:    member{id: a.newIdentity(), name: a.newFieldName(), number: m.newNumber(), pinned: true},
		label:     pick(a.dice, labels...),
		typ:       a.anyType(),
		key:       pick(a.dice, keyKinds...),
		expanded:  a.oneIn(2),
		unchecked: a.oneIn(3),
		delimited: a.oneIn(5),
	}
	if a.oneIn(3) {
		f.oneof = pick(a.dice, "choice", "choice", "other_choice")
	}
	if a.oneIn(6) {
		f.jsonName = a.newName("label")
	}
	if a.oneIn(4) {
		f.preset = a.anyPreset(f.typ)
	}
	m.fields = append(m.fields, f)
	return &m.fields[len(m.fields)-1]
}

func (a author) anyPreset(t typeRef) int {
	if e := a.enum(t.id); e != nil {
		return int(pick(a.dice, e.values...).id)
	}
	return 1 + a.IntN(3)
}

func (a author) newExtension(m *message) {
	f := a.newField(m)
	f.extension = true
	f.number += firstExtension
}

func (a author) newGroup(m *message) {
	body := a.newMessage(m.id)
	a.newField(body)
	f := a.newField(m)
	f.name = strings.ToLower(body.name)
	f.typ = body.ref()
	f.delimited = true
}

func (a author) anyType() typeRef {
	switch n := a.IntN(20); {
	case n < 4:
		return pick(a.dice, a.messages...).ref()
	case n < 9 && len(a.enums) > 0:
		return pick(a.dice, a.enums...).ref()
	case n < 12:
		return a.anyWellKnown()
	}
	return a.anyScalar()
}

func (a author) anyScalar() typeRef { return typeRef{kind: pick(a.dice, scalarKinds...)} }

func (a author) anyWellKnown() typeRef {
	if a.oneIn(len(wellKnownMessages)) {
		return typeRef{kind: protoreflect.EnumKind, wellKnown: "NullValue"}
	}
	return typeRef{kind: protoreflect.MessageKind, wellKnown: pick(a.dice, wellKnownMessages...)}
}

func (a author) newEnum(parent identity) *enum {
	e := &enum{declaration: a.newDeclaration("State", parent), closed: a.oneIn(3)}
	if !a.oneIn(5) {
		e.lastNumber = -1
	}
	for range 1 + a.IntN(3) {
		a.newValue(e)
	}
	if a.oneIn(4) {
		a.newReservation(&e.declaration, "GONE")
	}
	a.enums = append(a.enums, e)
	return e
}

func (a author) newValue(e *enum) *value {
	v := value{member: member{id: a.newIdentity(), name: a.newName("PAID"), number: e.newNumber(), pinned: true}}
	if v.number != 0 && a.oneIn(8) {
		v.number = -v.number
	}
	if a.oneIn(5) {
		v.aliases = []string{a.newName("SETTLED")}
	}
	if a.oneIn(4) {
		v.jsonName = a.newName("paid")
	}
	e.values = append(e.values, v)
	return &e.values[len(e.values)-1]
}

func (a author) anyPayload() typeRef {
	if a.oneIn(6) {
		other := pick(a.dice, wellKnownMessages...)
		return typeRef{kind: protoreflect.MessageKind, wellKnown: pick(a.dice, "Empty", other)}
	}
	return pick(a.dice, a.messages...).ref()
}

func (a author) newRPC() {
	a.rpcs = append(a.rpcs, rpc{
		service:       pick(a.dice, "Shop", "Depot"),
		name:          a.newName("Get"),
		request:       a.anyPayload(),
		response:      a.anyPayload(),
		clientStreams: a.oneIn(5),
		serverStreams: a.oneIn(5),
		idempotency:   a.Int32N(3),
	})
}
