package oracle_test

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// nestingMutations put data one message deeper. The judge also sends it the other way.
var nestingMutations = []mutation{
	{"move fields into a sub-message", onMessage(func(a author, m *message) {
		sub := a.newMessage(0)
		var carried []identity
		for _, f := range slices.Clone(m.fields) {
			if f.extension || f.pinned || a.oneIn(3) {
				continue
			}
			m.fields = slices.DeleteFunc(m.fields, func(other field) bool { return other.id == f.id })
			a.mostlyReserve(&m.declaration, f.number, f.name)
			f.number = sub.newNumber()
			f.pinned = true
			sub.fields = append(sub.fields, f)
			carried = append(carried, f.id)
		}
		a.newHolder(m, sub, carried)
	})},
	{"wrap a field's message", onField(func(a author, _ *message, f *field) { f.typ = a.wrapperOf(f.typ) })},
	{"wrap an rpc's message", onRPC(func(a author, r *rpc) {
		t := pick(a.dice, &r.request, &r.response)
		*t = a.wrapperOf(*t)
	})},
}

// wrapperOf declares a message that holds t, if t is one of the schema's messages.
func (a author) wrapperOf(t typeRef) typeRef {
	inner := a.message(t.id)
	if inner == nil {
		return t
	}
	wrapper := a.newMessage(0)
	wrapper.lastNumber = a.Int32N(inner.lastNumber + 1)
	var carried []identity
	for _, f := range inner.fields {
		carried = append(carried, f.id)
	}
	a.newHolder(wrapper, inner, carried)
	return wrapper.ref()
}

func (a author) newHolder(owner, content *message, carried []identity) {
	holder := member{id: a.newIdentity(), name: a.newName("body"), number: owner.newNumber(), pinned: true}
	f := field{member: holder, label: optional, typ: content.ref(), key: protoreflect.StringKind, carries: carried}
	owner.fields = append(owner.fields, f)
}
