package compat

import (
	"fmt"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// moved judges a field that only one side has, if the other has it in a sub-message.
// Reserving its number does not help: each side still misses what the other sends.
func (j *judge) moved(f *Finding, m fieldMatch) aspect {
	a := aspect{
		rule: FieldMoved, impact: hurtsBothWays(Risky, Risky),
		effect: "Each side looks for the value where the other does not put it.",
	}
	inner := pathText(m.nestedAt)
	switch {
	case m.nestedAt == nil && m.old != nil && j.exhausted():
		a.effect = "So much has changed that the sub-messages were not searched for it."
		a.remedy = "Freeze the change in smaller steps."
		a.noWitness = a.effect
	case m.nestedAt == nil:
		return aspect{}
	case m.old != nil:
		a.title = "moved to " + inner + changeOfType(m.old, m.nestedAt[len(m.nestedAt)-1])
		a.remedy = keepBoth(m.old.Name, inner)
		f.Site.OldPath = []*shape.Field{m.old}
		f.Site.NewPath = m.nestedAt
	default:
		a.title = "moved here from " + inner + changeOfType(m.nestedAt[len(m.nestedAt)-1], m.new)
		a.remedy = keepBoth(inner, m.new.Name)
		f.Site.OldPath = m.nestedAt
		f.Site.NewPath = []*shape.Field{m.new}
	}
	return a
}

// withMove lets a move, if there is one, speak for the removal or addition that it is made of.
func withMove(move aspect, aspects ...aspect) []aspect {
	if move.title != "" {
		for i := range aspects {
			if aspects[i].impact.usual() < Breaking {
				aspects[i] = aspect{rule: aspects[i].rule, impact: aspects[i].impact}
			}
		}
	}
	return append([]aspect{move}, aspects...)
}

// changeOfType ends the title of a move that has not kept the field's type.
func changeOfType(was, is *shape.Field) string {
	if bareType(was) == bareType(is) {
		return ""
	}
	return fmt.Sprintf(", and changed from %s to %s", bareType(was), bareType(is))
}

// spellMove puts the far end of a move into a finding, so that its ID covers that too.
func spellMove(f *Finding, m fieldMatch) {
	if m.nestedAt == nil {
		return
	}
	last := len(m.nestedAt) - 1
	inner := SpellField(m.nestedAt[last])
	within := func(text string) string { return pathText(m.nestedAt[:last]) + " { " + text + " }" }
	if spelling := (Spelling{Stable: within(inner.Stable), Shown: within(inner.Shown)}); m.new == nil {
		f.After = spelling
	} else {
		f.Before = spelling
	}
}

func keepBoth(oldPath, newPath string) string {
	return fmt.Sprintf("Keep %s beside %s, and write and read both until no old peer is left.", oldPath, newPath)
}

// pathText returns, for example, "address.street".
func pathText(path []*shape.Field) string {
	names := make([]string, len(path))
	for i, f := range path {
		names[i] = f.Name
	}
	return strings.Join(names, ".")
}
