package oracle_test

import (
	"slices"
)

// mutation is one kind of change. It need not find anything to change, nor
// leave a legal schema: mutate tries again.
type mutation struct {
	name  string
	apply func(author)
}

var mutations = slices.Concat(
	fieldMutations, enumMutations, typeMutations, rpcMutations, styleMutations, nestingMutations,
)

// mutate returns a changed copy of s, and the name of the mutation.
func mutate(d dice, s *schema, choices []mutation) (*schema, string) {
	const attempts = 8
	text := s.text()
	for tries := 0; ; tries++ {
		if tries == 100 {
			choices = mutations // None of the choices applies to this schema.
		}
		m := pick(d, choices...)
		for range attempts {
			a := author{d, s.clone()}
			m.apply(a)
			if a.conform() && a.text() != text {
				return a.schema, m.name
			}
		}
	}
}

// pin marks a member's name and number as touched, and reports whether they were not yet.
func (m *member) pin() (wasFree bool) {
	wasFree = !m.pinned
	m.pinned = true
	return wasFree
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

// takeReservation adds a member with a number or name that an earlier version reserved.
func takeReservation(d *declaration, add func() *member) {
	i := slices.IndexFunc(d.reservations, func(r reservation) bool { return !r.fresh })
	if i < 0 {
		return
	}
	r := d.reservations[i]
	m := add()
	if r.name != "" {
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

// retire returns s without some of its members, for the engine to remember.
func retire(d dice, s *schema) *schema {
	for _, remove := range []func(author){onFreeField(removeField), onFreeValue(removeValue), onRPC(removeRPC)} {
		a := author{d, s.clone()}
		remove(a)
		if a.conform() {
			s = a.schema
		}
	}
	s = s.clone()
	s.settle()
	return s
}
