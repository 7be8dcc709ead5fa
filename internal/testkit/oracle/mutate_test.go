package oracle_test

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// mutation is one kind of change. It need not find anything to change, nor
// leave a legal schema: mutate tries again.
type mutation struct {
	name  string
	apply func(author)
}

var mutations = slices.Concat(fieldMutations, enumMutations, typeMutations, rpcMutations)

// mutate returns a changed copy of s, and the name of the mutation.
func mutate(d dice, s *schema, choices []mutation) (*schema, string) {
	const attempts = 8
	text := s.text()
	for {
		m := pick(d, choices...)
		for range attempts {
			a := author{d, s.clone()}
			if m.apply(a); a.conform() && a.text() != text {
				return a.schema, m.name
			}
		}
	}
}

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

func (m *member) pin() (wasFree bool) {
	wasFree, m.pinned = !m.pinned, true
	return wasFree
}

func onEnum(change func(author, *enum)) func(author) {
	return func(a author) {
		if len(a.enums) > 0 {
			change(a, pick(a.dice, a.enums...))
		}
	}
}

func onFreeValue(change func(author, *enum, *value)) func(author) {
	return onEnum(func(a author, e *enum) {
		if v := &e.values[a.IntN(len(e.values))]; v.pin() {
			change(a, e, v)
		}
	})
}

func onType(change func(author, *declaration)) func(author) {
	return func(a author) {
		if len(a.enums) > 0 && a.oneIn(3) {
			change(a, &pick(a.dice, a.enums...).declaration)
		} else {
			change(a, &pick(a.dice, a.messages...).declaration)
		}
	}
}

func onRPC(change func(author, *rpc)) func(author) {
	return func(a author) {
		if len(a.rpcs) > 0 {
			change(a, &a.rpcs[a.IntN(len(a.rpcs))])
		}
	}
}

// mostlyReserve reserves a number, unless it is an extension's, and names.
func (a author) mostlyReserve(d *declaration, number int32, names ...string) {
	if number < firstExtension && !a.oneIn(4) {
		d.reservations = append(d.reservations, reservation{number: number, fresh: true})
	}
	for _, name := range names {
		if !a.oneIn(4) {
			d.reservations = append(d.reservations, reservation{name: name, fresh: true})
		}
	}
}

// takeReservation gives m a number or name that an earlier version reserved.
func takeReservation(d *declaration, add func() *member) {
	i := slices.IndexFunc(d.reservations, func(r reservation) bool { return !r.fresh })
	if i < 0 {
		return
	}
	if r, m := d.reservations[i], add(); r.name != "" {
		m.name = r.name
	} else {
		m.number = r.number
	}
	d.reservations = slices.Delete(d.reservations, i, i+1)
}

func (d *declaration) release(number int32, names ...string) {
	d.reservations = slices.DeleteFunc(d.reservations, func(r reservation) bool {
		return r.name == "" && r.number == number || slices.Contains(names, r.name)
	})
}

func (m member) clashes(other member) bool { return m.name == other.name || m.number == other.number }

func renumberField(a author, m *message, f *field) {
	a.mostlyReserve(&m.declaration, f.number)
	if f.number = m.newNumber(); f.extension {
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
		if len(m.retired) > 0 && !slices.ContainsFunc(m.fields, func(f field) bool { return f.clashes(m.retired[0].member) }) {
			m.release(m.retired[0].number, m.retired[0].name)
			m.fields, m.retired = append(m.fields, m.retired[0]), m.retired[1:]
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
			f.jsonName, f.name, f.number = f.jsonKey(), a.newFieldName(), m.newNumber()
		}
	})},
	{"change a JSON key", onFreeField(func(a author, _ *message, f *field) { f.jsonName = pick(a.dice, "", f.name, a.newName("label")) })},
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
			f.typ = typeRef{kind: pick(a.dice, protoreflect.Int32Kind, protoreflect.Int32Kind, protoreflect.Int64Kind, protoreflect.Uint32Kind)}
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
	{"change cardinality", onField(func(a author, _ *message, f *field) { f.label = pick(a.dice, implicit, optional, repeated, mapped) })},
	{"spell a map as a list of entries", onField(func(a author, _ *message, f *field) {
		if f.label == mapped {
			entry, presence := a.newMessage(0), pick(a.dice, implicit, optional)
			for i, t := range []typeRef{{kind: f.key}, f.typ} {
				part := member{id: a.newIdentity(), name: []string{"key", "value"}[i], number: entry.newNumber()}
				entry.fields = append(entry.fields, field{member: part, label: presence, typ: t, unchecked: f.unchecked})
			}
			f.label, f.typ = repeated, entry.ref()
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
		if f.label <= optional {
			f.label = optional - f.label
		}
	})},
	{"change a default", onField(func(a author, _ *message, f *field) { f.preset = pick(a.dice, 0, a.anyPreset(f.typ)) })},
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
				f.extension, f.pinned = false, true
			}
		}
	})},
}

func removeValue(a author, e *enum, v *value) {
	gone := *v
	a.mostlyReserve(&e.declaration, gone.number, gone.names()...)
	e.values, e.retired = slices.DeleteFunc(e.values, func(other value) bool { return other.id == gone.id }), append(e.retired, gone)
}

func (v value) names() []string { return append([]string{v.name}, v.aliases...) }

var enumMutations = []mutation{
	{"add a value", onEnum(func(a author, e *enum) { a.newValue(e) })},
	{"remove a value", onFreeValue(removeValue)},
	{"bring a value back", onEnum(func(_ author, e *enum) {
		if len(e.retired) > 0 && !slices.ContainsFunc(e.values, func(v value) bool {
			return v.clashes(e.retired[0].member) || slices.Contains(e.retired[0].aliases, v.name)
		}) {
			e.release(e.retired[0].number, e.retired[0].names()...)
			e.values, e.retired = append(e.values, e.retired[0]), e.retired[1:]
		}
	})},
	{"renumber a value", onFreeValue(func(a author, e *enum, v *value) {
		number := v.number
		if v.number = e.newNumber(); a.oneIn(2) {
			a.newValue(e).number = number
		} else {
			a.mostlyReserve(&e.declaration, number)
		}
	})},
	{"swap value numbers", onFreeValue(func(a author, e *enum, v *value) {
		if other := &e.values[a.IntN(len(e.values))]; other.pin() {
			v.number, other.number = other.number, v.number
		}
	})},
	{"rename a value", onFreeValue(func(a author, _ *enum, v *value) {
		if v.jsonName == "" && a.oneIn(2) {
			v.jsonName = v.name
		}
		v.name = a.newName("DONE")
	})},
	{"prefix the values", onEnum(func(_ author, e *enum) {
		for i := range e.values {
			if v := &e.values[i]; v.pin() {
				v.name = strings.ToUpper(e.name) + "_" + v.name
			}
		}
	})},
	{"add an alias", onFreeValue(func(a author, _ *enum, v *value) {
		alias := a.newName("SETTLED")
		if a.oneIn(2) {
			v.name, alias = alias, v.name
		}
		v.aliases = append(v.aliases, alias)
	})},
	{"drop or promote an alias", onFreeValue(func(a author, e *enum, v *value) {
		if len(v.aliases) > 0 && a.oneIn(2) {
			v.name, v.aliases[0] = v.aliases[0], v.name
		}
		if len(v.aliases) > 0 && !a.oneIn(3) {
			a.mostlyReserve(&e.declaration, firstExtension, v.aliases[0])
			v.aliases = v.aliases[1:]
		}
	})},
	{"change a value's JSON string", onFreeValue(func(a author, _ *enum, v *value) { v.jsonName = pick(a.dice, "", a.newName("done")) })},
	{"put a value on a reservation", onEnum(func(a author, e *enum) {
		takeReservation(&e.declaration, func() *member { return &a.newValue(e).member })
	})},
	{"reorder values", onEnum(func(_ author, e *enum) { slices.Reverse(e.values) })},
	{"toggle openness", onEnum(func(_ author, e *enum) { e.closed = !e.closed })},
}

// copyOf declares a type with the members of t, if t is one of the schema's.
func (a author) copyOf(t typeRef) typeRef {
	if m := a.message(t.id); m != nil {
		c := m.clone()
		c.id, c.name, c.parent = a.newIdentity(), a.newName("Draft"), 0
		c.fields = slices.DeleteFunc(c.fields, func(f field) bool { return f.extension })
		a.messages = append(a.messages, c)
		return c.ref()
	}
	if e := a.enum(t.id); e != nil {
		// The names of its values need a scope of their own.
		c := e.clone()
		c.id, c.parent = a.newIdentity(), a.newMessage(0).id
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
		// A copy of an enum would meet the names of the original.
		if scope := a.anyScope(); scope != d.id && !a.hasNested(d.id) && !slices.ContainsFunc(a.enums, func(e *enum) bool { return e.id != e.lineage }) {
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

func removeRPC(a author, r *rpc) {
	gone := *r
	a.rpcs, a.retiredRPCs = slices.DeleteFunc(a.rpcs, func(other rpc) bool { return other == gone }), append(a.retiredRPCs, gone)
}

var rpcMutations = []mutation{
	{"add an rpc", author.newRPC},
	{"remove an rpc", onRPC(removeRPC)},
	{"bring an rpc's path back", func(a author) {
		if len(a.retiredRPCs) > 0 {
			a.newRPC()
			back := &a.rpcs[len(a.rpcs)-1]
			back.service, back.name, a.retiredRPCs = a.retiredRPCs[0].service, a.retiredRPCs[0].name, a.retiredRPCs[1:]
		}
	}},
	{"move an rpc", onRPC(func(a author, r *rpc) { r.service = a.newName("Shop") })},
	{"toggle streaming", onRPC(func(a author, r *rpc) {
		flag := pick(a.dice, &r.clientStreams, &r.serverStreams)
		*flag = !*flag
	})},
	{"change idempotency", onRPC(func(a author, r *rpc) { r.idempotency = a.Int32N(3) })},
	{"change an rpc's message", onRPC(func(a author, r *rpc) {
		if t := pick(a.dice, &r.request, &r.response); a.oneIn(2) {
			*t = a.copyOf(*t)
		} else {
			*t = a.anyPayload()
		}
	})},
}

// retire returns s without some of its members, for the engine to remember.
func retire(d dice, s *schema) *schema {
	for _, remove := range []func(author){onFreeField(removeField), onFreeValue(removeValue), onRPC(removeRPC)} {
		a := author{d, s.clone()}
		if remove(a); a.conform() {
			s = a.schema
		}
	}
	s = s.clone()
	s.settle()
	return s
}
