package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Unrelated reports whether the old and the new name under one number of a type
// are two different members. Their shapes cannot say, since it looks like a
// rename, so a caller answers from what else it knows.
type Unrelated func(owner shape.Name, number int32, oldName, newName string) bool

// renameAsReuse turns a rename among the aspects into the reuse of a number, if
// that is what it is.
func (u Unrelated) renameAsReuse(aspects []aspect, owner shape.Name, was, is *member, ledger *ledger) []aspect {
	i := slices.IndexFunc(aspects, func(a aspect) bool { return a.rule == FieldRenamed || a.rule == ValueRenamed })
	if u == nil || i < 0 || was.number != is.number {
		return aspects
	}
	isAlias := slices.Contains(was.spellings, is.name) || slices.Contains(is.spellings, was.name)
	if isAlias || !u(owner, is.number, was.name, is.name) {
		return aspects
	}
	aspects[i] = aspect{
		rule:   NumberReused,
		impact: hurtsBothWays(Breaking, Safe),
		title:  fmt.Sprintf("has number %d, which to the other side is %s", is.number, was.name),
		effect: readAsEachOther(was.name, is.name),
		remedy: ledger.offerNumberTo(is),
	}
	return aspects
}
