package oracle_test

import (
	"slices"
	"strings"
)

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

func removeValue(a author, e *enum, v *value) {
	gone := *v
	a.mostlyReserve(&e.declaration, gone.number, gone.names()...)
	e.values = slices.DeleteFunc(e.values, func(other value) bool { return other.id == gone.id })
	e.retired = append(e.retired, gone)
}

var enumMutations = []mutation{
	{"add a value", onEnum(func(a author, e *enum) { a.newValue(e) })},
	{"remove a value", onFreeValue(removeValue)},
	{"bring a value back", onEnum(func(_ author, e *enum) {
		if len(e.retired) == 0 {
			return
		}
		back := e.retired[0]
		clashes := func(v value) bool { return v.clashes(back.member) || slices.Contains(back.aliases, v.name) }
		if !slices.ContainsFunc(e.values, clashes) {
			e.release(back.number, back.names()...)
			e.values = append(e.values, back)
			e.retired = e.retired[1:]
		}
	})},
	{"renumber a value", onFreeValue(func(a author, e *enum, v *value) {
		number := v.number
		v.number = e.newNumber()
		if a.oneIn(2) {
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
	{"change a value's JSON string", onFreeValue(func(a author, _ *enum, v *value) {
		v.jsonName = pick(a.dice, "", a.newName("done"))
	})},
	{"put a value on a reservation", onEnum(func(a author, e *enum) {
		takeReservation(&e.declaration, func() *member { return &a.newValue(e).member })
	})},
	{"reorder values", onEnum(func(_ author, e *enum) { slices.Reverse(e.values) })},
	{"toggle openness", onEnum(func(_ author, e *enum) { e.closed = !e.closed })},
}
