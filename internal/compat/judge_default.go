package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// fieldDefault leaves to sharedDefaults a move that several fields of one enum
// make together.
func (j *judge) fieldDefault(was, is *shape.Field) aspect {
	hasDefault := func(f *shape.Field) bool { return f.Cardinality.Singular() && f.Type.Kind != shape.MessageKind }
	if !hasDefault(was) || !hasDefault(is) || isSameDefault(was, is) {
		return aspect{}
	}
	if p := j.pairOf(was.Type, is.Type); p != nil {
		if p.values.same(was.DefaultNumber(), is.DefaultNumber()) || p.sharesDefaultMove(was, is) {
			return aspect{}
		}
	}
	return defaultChange(defaultText(j.old, was), defaultText(j.new, is), Use{OldField: was, NewField: is})
}

// isSameDefault does not take the text "1" for the enum value with that number.
func isSameDefault(was, is *shape.Field) bool {
	isTextAndEnum := func(a, b *shape.Field) bool {
		return a.Type.Kind == shape.String && b.Type.Kind == shape.EnumKind
	}
	if isTextAndEnum(was, is) || isTextAndEnum(is, was) {
		return was.Default == "" && is.Default == ""
	}
	return numericDefault(was) == numericDefault(is)
}

// numericDefault spells true as the number that stands for it in binary.
func numericDefault(f *shape.Field) string {
	if f.Type.Kind == shape.Bool && f.Default != "" {
		return "1"
	}
	return f.Default
}

// alwaysSent reports whether both sides require the field, so that its default is never read.
func (u Use) alwaysSent() bool {
	return u.OldField.Cardinality == shape.Required && u.NewField.Cardinality == shape.Required
}

func defaultChange(was, is string, use Use) aspect {
	a := aspect{rule: FieldDefaultChanged, title: fmt.Sprintf("changed its default from %s to %s", was, is)}
	if !use.alwaysSent() {
		a.impact = hurtsBothWays(Breaking, Breaking)
		a.effect = "An unset field is not sent, so each side reads it as its own default."
		a.remedy = fmt.Sprintf("Keep the old default with `[default = %s]`", was)
	}
	return a
}

// defaultValue returns the enum value that an unset field reads as, or nil.
func defaultValue(c *shape.Contract, f *shape.Field) *shape.Value {
	if e := c.Enum(f.Type.Name); e != nil {
		return e.Value(f.DefaultNumber())
	}
	return nil
}

// defaultText writes a default as the source would.
func defaultText(c *shape.Contract, f *shape.Field) string {
	if v := defaultValue(c, f); v != nil {
		return v.Name
	}
	return f.DefaultText()
}

// defaultMoves groups the fields of an enum by how their default changed.
func (p *pair) defaultMoves() map[numberPair][]Use {
	if p.moves == nil {
		p.moves = map[numberPair][]Use{}
		for _, use := range p.uses {
			move := numberPair{use.OldField.DefaultNumber(), use.NewField.DefaultNumber()}
			singular := use.OldField.Cardinality.Singular() && use.NewField.Cardinality.Singular()
			if singular && move.old != move.new && !p.values.same(move.old, move.new) {
				p.moves[move] = append(p.moves[move], use)
			}
		}
	}
	return p.moves
}

func (p *pair) sharesDefaultMove(was, is *shape.Field) bool {
	move := numberPair{was.DefaultNumber(), is.DefaultNumber()}
	return p.relation != retargeted && len(p.defaultMoves()[move]) > 1
}

// sharedDefaults reports once, at the enum, a default that moved for several
// fields alike, as happens when the enum gets another first value.
func (j *judge) sharedDefaults(p *pair, whole Finding) []*Finding {
	var findings []*Finding
	for _, uses := range p.defaultMoves() {
		// The verdict is that of a field whose default can be read, if there is one.
		first := uses[0]
		if i := slices.IndexFunc(uses, func(use Use) bool { return !use.alwaysSent() }); i >= 0 {
			first = uses[i]
		}
		if !p.sharesDefaultMove(first.OldField, first.NewField) {
			continue
		}
		names := make([]string, len(uses))
		for i, use := range uses {
			names[i] = string(use.NewField.FullName(use.NewMessage.Name))
		}
		slices.Sort(names)
		was, is := defaultText(j.old, first.OldField), defaultText(j.new, first.NewField)
		a := defaultChange(was, is, first)
		a.title = fmt.Sprintf("changed the default of %d fields from %s to %s", len(uses), was, is)
		if a.remedy != "" {
			a.remedy = fmt.Sprintf("Keep %s first in the enum, or set `[default = %s]` on each field.", was, was)
		}
		f := whole
		f.Before = spellSharedDefault(j.old, first.OldField, names)
		f.After = spellSharedDefault(j.new, first.NewField, names)
		f.Site.Use = first
		f.describe(a)
		findings = append(findings, &f)
	}
	return findings
}
