package fleet

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// lineage is the heads of a contract's lines. Two live shapes need not descend
// from one another, so only this memory tells a renamed member from another one
// that took its number.
type lineage struct {
	heads []*shape.Contract
	// reusers are the members that were accepted under a number that was used before.
	reusers map[shape.Name]bool
	// removed are the messages that some line once had.
	removed map[shape.Name]bool
}

func newLineage(heads []*shape.Contract) lineage {
	l := lineage{heads: heads, reusers: map[shape.Name]bool{}, removed: map[shape.Name]bool{}}
	for _, head := range heads {
		for _, a := range head.Accepted {
			if compat.Rule(a.Rule) == compat.NumberReused {
				l.reusers[a.Subject] = true
			}
		}
		for _, name := range compat.FormerMessages(head) {
			l.removed[name] = true
		}
	}
	return l
}

// unrelated is a compat.Unrelated.
func (l lineage) unrelated(owner shape.Name, number int32, a, b string) bool {
	var knowsA, knowsB, wasDeleted bool
	for _, head := range l.heads {
		holders := head.Holders(owner, number)
		isLiveA, hadA := holders[a]
		isLiveB, hadB := holders[b]
		if hadA && hadB {
			return l.reusers[owner.Append(a)] && !isLiveB || l.reusers[owner.Append(b)] && !isLiveA
		}
		knowsA = knowsA || hadA
		knowsB = knowsB || hadB
		isInUse := slices.Contains(slices.Collect(maps.Values(holders)), true)
		wasDeleted = wasDeleted || (hadA || hadB) && !isInUse
	}
	// Each is from a line of its own, or one was deleted and the other is not frozen.
	return knowsA && knowsB || wasDeleted
}
