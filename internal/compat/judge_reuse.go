package compat

import (
	"cmp"
	"fmt"
	"slices"
)

// reuse judges the number and the spellings that m has newly taken. former is
// the same member on the old side, or nil if it is new.
func (l *ledger) reuse(m, former *member) (number, name aspect) {
	number, name = l.numberReuse(m, former), l.nameReuse(m, former)
	if earlier, found := l.numberAsRetired(m); found && former == nil && l.isComplete() {
		number.remedy = l.restoreNumber(m.name, earlier)
		number.caution = ""
		name.remedy = number.remedy
	}
	return number, name
}

// numberAsRetired returns the number under which m would be a retired member, unchanged.
func (l *ledger) numberAsRetired(m *member) (int32, bool) {
	for _, claimant := range l.spellings[m.name] {
		holders := l.numbers[claimant.number]
		if len(holders) == 1 && holders[0] == claimant && m.withNumber(claimant.number).isTwinOf(claimant) {
			return claimant.number, claimant.number != m.number
		}
	}
	return 0, false
}

func (l *ledger) numberReuse(m, former *member) aspect {
	if former != nil && former.number == m.number {
		return aspect{}
	}
	claimant := anotherMember(l.numbers[m.number], m, former)
	takesReserved := l.was.Numbers.Contains(m.number) && !l.comesBack(m)
	if !takesReserved && claimant == nil {
		return aspect{}
	}
	a := aspect{rule: NumberReused, impact: hurtsBothWays(Breaking, Safe)}
	// A member with a former self was renumbered, which gives the title and the remedy.
	switch {
	case former == nil:
		a.title = fmt.Sprintf("takes number %d, which %s", m.number, history(claimant))
		a.effect = fmt.Sprintf("In binary, data from peers or stores that still use %d the old way is read as %s.",
			m.number, m.name)
		a.remedy = l.offerNumberTo(m)
		a.caution = cmp.Or(l.unlessRenamed(m.number), unlessRestored(claimant, m))
	case claimant == nil:
		a.effect = fmt.Sprintf("Number %d was reserved, and old data under it is now read as %s.", m.number, m.name)
	default:
		a.effect = fmt.Sprintf("Number %d %s, whose data is now read as %s.", m.number, history(claimant), m.name)
	}
	return a
}

func (l *ledger) nameReuse(m, former *member) aspect {
	for _, spelling := range m.spellings {
		claimant := anotherMember(l.spellings[spelling], m, former)
		takesReserved := l.spellings[spelling] == nil && l.was.HasName(spelling) && !l.comesBack(m)
		if !takesReserved && claimant == nil {
			continue
		}
		if former != nil && slices.Contains(former.spellings, spelling) {
			continue
		}
		remedy := "Choose a name that was never used."
		if former != nil {
			remedy = fmt.Sprintf("It must not answer to %q.", spelling)
		}
		return aspect{
			rule: NameReused, impact: hurtsBothWays(Safe, Breaking),
			title: fmt.Sprintf("takes the name %q, which %s", spelling, history(claimant)),
			effect: fmt.Sprintf("In JSON, data from peers or stores that still use %q the old way is read as %s.",
				spelling, m.name),
			remedy: remedy,
		}
	}
	return aspect{}
}

// unlessRestored comes before the offer of a free number, if m may be meant as the retired claimant.
func unlessRestored(claimant, m *member) string {
	if claimant == nil || !claimant.retired || claimant.stale || claimant.name != m.name {
		return ""
	}
	asItWas := "as it was"
	if m.field != nil && m.field.IsInOneof() && !claimant.field.IsInOneof() {
		asItWas += ", outside the oneof"
	}
	const format = "If it is the retired one, declare it %s: `%s`. If it is not:"
	return fmt.Sprintf(format, asItWas, claimant.declaration.Shown)
}

// anotherMember returns a claimant that is neither m as it was retired, nor its former self.
func anotherMember(claimants []*member, m, former *member) *member {
	for _, claimant := range claimants {
		isFormerSelf := former != nil && !claimant.retired && claimant.name == former.name
		if !isFormerSelf && !m.isTwinOf(claimant) {
			return claimant
		}
	}
	return nil
}

// history completes a sentence about a number or name. Without a claimant, it was reserved.
func history(claimant *member) string {
	switch {
	case claimant == nil:
		return "was reserved"
	case claimant.stale:
		return "is retired from `" + claimant.declaration.Shown + "`, whose type has changed since"
	case claimant.retired:
		return "is retired from `" + claimant.declaration.Shown + "`"
	}
	return "belonged to " + claimant.name
}
