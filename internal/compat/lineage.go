package compat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// unrelated reports whether two names that a type has had under one number are
// two different elements. Their shapes cannot say: it looks like a rename.
type unrelated func(owner shape.Name, number int32, a, b string) bool

// Lineage is the heads of a contract's lines. Their memory tells a renamed
// element from another one that took its number.
type Lineage struct {
	heads   []*shape.Contract
	reusers map[shape.Name]bool
}

// NewLineage indexes the accepted reuses of numbers.
func NewLineage(heads ...*shape.Contract) Lineage {
	l := Lineage{heads, map[shape.Name]bool{}}
	for _, head := range heads {
		for _, a := range head.Accepted {
			if Rule(a.Rule) == NumberReused {
				l.reusers[a.Subject] = true
			}
		}
	}
	return l
}

// Compare is for two shapes that need not descend from one another.
func (l Lineage) Compare(peer, candidate *shape.Contract) *Result {
	return compare(peer, candidate, nil, l.unrelated)
}

func (l Lineage) unrelated(owner shape.Name, number int32, a, b string) bool {
	var knowsA, knowsB, wasDeleted bool
	for _, head := range l.heads {
		holders := holdersOf(head, owner, number)
		isLiveA, hadA := holders[a]
		isLiveB, hadB := holders[b]
		if hadA && hadB {
			return l.reusers[owner.Append(a)] && !isLiveB || l.reusers[owner.Append(b)] && !isLiveA
		}
		knowsA, knowsB = knowsA || hadA, knowsB || hadB
		wasDeleted = wasDeleted || (hadA || hadB) && !slices.Contains(slices.Collect(maps.Values(holders)), true)
	}
	// Each is from a line of its own, or one was deleted and the other is not frozen.
	return knowsA && knowsB || wasDeleted
}

// holdersOf returns the names that a number has had, and for each whether it still does.
func holdersOf(c *shape.Contract, owner shape.Name, number int32) map[string]bool {
	holders := map[string]bool{}
	if memory := c.Retired[owner]; memory != nil {
		for _, r := range under(memory.Fields, number, func(r shape.RetiredField) int32 { return r.Number }) {
			holders[r.Name] = false
		}
		for _, r := range under(memory.Values, number, func(r shape.RetiredValue) int32 { return r.Number }) {
			holders[r.Name] = false
		}
	}
	if m := c.Messages[owner]; m != nil && m.Field(number) != nil {
		holders[m.Field(number).Name] = true
	} else if e := c.Enums[owner]; e != nil && e.Value(number) != nil {
		for _, name := range e.Value(number).Names() {
			holders[name] = true
		}
	}
	return holders
}

// under returns the elements with one number, of a list in order of number.
func under[T any](list []T, number int32, numberOf func(T) int32) []T {
	start, _ := slices.BinarySearchFunc(list, number, func(e T, n int32) int { return cmp.Compare(numberOf(e), n) })
	end := start
	for end < len(list) && numberOf(list[end]) == number {
		end++
	}
	return list[start:end]
}

// unmask turns a rename among the aspects into the reuse of a number, if that
// is what it is.
func (u unrelated) unmask(aspects []aspect, owner shape.Name, was, is *member, book *ledger) []aspect {
	i := slices.IndexFunc(aspects, func(a aspect) bool { return a.rule == FieldRenamed || a.rule == ValueRenamed })
	isAlias := slices.Contains(was.spellings, is.name) || slices.Contains(is.spellings, was.name)
	if u != nil && i >= 0 && was.number == is.number && !isAlias && u(owner, is.number, was.name, is.name) {
		aspects[i] = aspect{
			rule: NumberReused, impact: hurtsBothWays(Breaking, Safe),
			title:  fmt.Sprintf("has number %d, which to the other side is %s", is.number, was.name),
			effect: fmt.Sprintf("In binary, %s is read as %s, and %[2]s as %[1]s.", was.name, is.name),
			remedy: fmt.Sprintf("Give %s a number that neither side has used, such as %d.", is.name, book.freeNumber()),
		}
	}
	return aspects
}
