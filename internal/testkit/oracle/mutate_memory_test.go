package oracle_test

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

var emptyMessage = typeRef{kind: protoreflect.MessageKind, wellKnown: "Empty"}

// memoryMutations take things away in one step of a history, and bring them or
// their likes back in another.
var memoryMutations = []mutation{
	{"retire a field with its type", onFreeField(func(a author, m *message, f *field) {
		t := f.typ
		removeField(a, m, f)
		a.retireIfUnused(t)
	})},
	{"retire all fields", onMessage(func(a author, m *message) {
		for _, f := range slices.Clone(m.fields) {
			if f.label != required && !f.pinned {
				removeField(a, m, &f)
			}
		}
	})},
	{"retire an rpc with its types", onRPC(func(a author, r *rpc) {
		gone := *r
		removeRPC(a, r)
		a.retireIfUnused(gone.request)
		a.retireIfUnused(gone.response)
	})},
	{"retire a root", onMessage(func(a author, m *message) { a.retireIfUnused(m.ref()) })},
	{"empty a place", onPlace(func(a author, t *typeRef) {
		was := *t
		switch t.kind {
		case protoreflect.MessageKind:
			*t = emptyMessage
		case protoreflect.EnumKind:
			*t = typeRef{kind: protoreflect.Int32Kind}
		default:
		}
		a.retireIfUnused(was)
	})},
	{"refill a place", onPlace(func(a author, t *typeRef) {
		switch {
		case *t == emptyMessage && len(a.retiredMessages) > 0 && a.oneIn(2):
			*t = a.restore(pick(a.dice, a.retiredMessages...).ref())
		case *t == emptyMessage:
			m := a.newMessage(0)
			a.fill(m)
			*t = m.ref()
		case t.kind == protoreflect.Int32Kind && len(a.retiredEnums) > 0:
			*t = a.restore(pick(a.dice, a.retiredEnums...).ref())
		}
	})},
	{"give a place a copy", onPlace(func(a author, t *typeRef) {
		*t = a.copyOf(*t)
		if m := a.message(t.id); m != nil && len(m.fields) > 0 && a.oneIn(2) {
			removeField(a, m, &m.fields[a.IntN(len(m.fields))])
		}
	})},
	{"restore fields", onMessage(func(a author, m *message) {
		oneof := pick(a.dice, "", "choice")
		regroups := a.oneIn(2)
		for _, back := range slices.Clone(m.retired) {
			if a.oneIn(4) || slices.ContainsFunc(m.fields, func(f field) bool { return f.clashes(back.member) }) {
				continue
			}
			if regroups {
				back.oneof = oneof
			}
			a.restore(back.typ)
			m.release(back.number, back.name)
			m.fields = append(m.fields, back)
			m.retired = slices.DeleteFunc(m.retired, func(f field) bool { return f.id == back.id })
		}
	})},
	{"restore an rpc", func(a author) {
		if len(a.retiredRPCs) > 0 {
			back := a.retiredRPCs[0]
			a.restore(back.request)
			a.restore(back.response)
			a.rpcs = append(a.rpcs, back)
			a.retiredRPCs = a.retiredRPCs[1:]
		}
	}},
	{"restore a root", func(a author) {
		if len(a.retiredMessages) > 0 {
			a.restore(pick(a.dice, a.retiredMessages...).ref())
		}
	}},
	{"restore a type under a fresh number", onMessage(func(a author, m *message) {
		if len(a.retiredMessages) > 0 {
			t := a.restore(pick(a.dice, a.retiredMessages...).ref())
			a.newField(m).typ = t
		}
	})},
	{"reuse a retired number", onMessage(func(a author, m *message) {
		if len(m.retired) == 0 {
			return
		}
		gone := pick(a.dice, m.retired...)
		if !slices.ContainsFunc(m.fields, func(f field) bool { return f.number == gone.number }) {
			m.release(gone.number)
			a.newField(m).number = gone.number
		}
	})},
}

// onPlace changes the type of a field or of an rpc's payload.
func onPlace(change func(author, *typeRef)) func(author) {
	return func(a author) {
		var places []*typeRef
		a.eachType(func(t *typeRef) { places = append(places, t) })
		if len(places) > 0 {
			change(a, pick(a.dice, places...))
		}
	}
}

// retireIfUnused deletes a type that nothing refers to, and then the types that only it held.
func (a author) retireIfUnused(t typeRef) {
	if t.id == 0 || !a.isRoot(t.id) || a.hasNested(t.id) {
		return
	}
	if e := a.enum(t.id); e != nil {
		a.enums = slices.DeleteFunc(a.enums, func(other *enum) bool { return other == e })
		a.retiredEnums = append(a.retiredEnums, e)
	}
	if m := a.message(t.id); m != nil && len(a.messages) > 1 {
		a.messages = slices.DeleteFunc(a.messages, func(other *message) bool { return other == m })
		a.retiredMessages = append(a.retiredMessages, m)
		for _, f := range m.fields {
			a.retireIfUnused(f.typ)
		}
	}
}

// restore declares a retired type again, with all that it holds. Half the time it has
// changed while it was away.
func (a author) restore(t typeRef) typeRef {
	if i := slices.IndexFunc(a.retiredEnums, func(e *enum) bool { return e.id == t.id }); i >= 0 {
		e := a.retiredEnums[i].clone()
		a.retiredEnums = slices.Delete(a.retiredEnums, i, i+1)
		a.redeclare(&e.declaration)
		a.enums = append(a.enums, e)
		if a.oneIn(2) {
			pick(a.dice, enumChangesWhileAway...)(a, e)
		}
	}
	if i := slices.IndexFunc(a.retiredMessages, func(m *message) bool { return m.id == t.id }); i >= 0 {
		m := a.retiredMessages[i].clone()
		a.retiredMessages = slices.Delete(a.retiredMessages, i, i+1)
		a.redeclare(&m.declaration)
		a.messages = append(a.messages, m)
		for _, f := range m.fields {
			a.restore(f.typ)
		}
		if len(m.fields) > 0 && a.oneIn(2) {
			pick(a.dice, messageChangesWhileAway...)(a, m, &m.fields[a.IntN(len(m.fields))])
		}
	}
	return t
}

func (a author) redeclare(d *declaration) {
	d.returns++
	d.wasHeld = false
	if a.message(d.parent) == nil {
		d.parent = 0
	}
}

var messageChangesWhileAway = []func(author, *message, *field){
	func(a author, m *message, _ *field) { a.newField(m).label = required },
	func(a author, m *message, _ *field) { a.insertField(m) },
	func(a author, _ *message, f *field) { f.typ = a.anyScalar() },
	func(_ author, _ *message, f *field) { f.oneof = "choice" },
	removeField,
}

var enumChangesWhileAway = []func(author, *enum){
	author.insertValue,
	func(a author, e *enum) { a.newValue(e) },
	func(a author, e *enum) { removeValue(a, e, &e.values[len(e.values)-1]) },
	func(_ author, e *enum) { e.closed = !e.closed },
}
