package shape

import (
	"cmp"
	"slices"
)

// Claims is the numbers and JSON spellings that the members of one type have
// taken.
type Claims struct {
	Numbers   map[int32]bool
	Spellings map[string]bool
}

func newClaims() Claims { return Claims{map[int32]bool{}, map[string]bool{}} }

// LiveClaims returns what a type's fields claim, and what its values claim. For a
// place, it is those of the type in it.
func (c *Contract) LiveClaims(name Name) (fields, values Claims) {
	if t, isPlace := c.TypeAt(name); isPlace {
		name = t.Name
	}
	fields = newClaims()
	values = newClaims()
	// Message has the well-known ones, and Messages those that are here only for their extensions.
	if m := cmp.Or(c.Messages[name], c.Message(name)); m != nil {
		for i := range m.Fields {
			fields.Take(m.Fields[i].Number, m.Fields[i].Spellings(), Except{})
		}
	}
	if e := c.Enum(name); e != nil {
		for i := range e.Values {
			values.Take(e.Values[i].Number, e.Values[i].Spellings(), Except{})
		}
	}
	return fields, values
}

// Take claims a member's number and spellings, as far as they are free and not
// excepted. It returns those that it did not take, and whether it took any.
func (c Claims) Take(number int32, spellings []string, except Except) (left Except, tookAny bool) {
	left.Number = except.Number || c.Numbers[number]
	if !left.Number {
		c.Numbers[number] = true
		tookAny = true
	}
	for _, spelling := range spellings {
		if c.Spellings[spelling] || slices.Contains(except.Spellings, spelling) {
			left.Spellings = append(left.Spellings, spelling)
		} else {
			c.Spellings[spelling] = true
			tookAny = true
		}
	}
	return left, tookAny
}
