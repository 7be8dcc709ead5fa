package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// enumJudge holds what the findings about one pair of enums have in common.
type enumJudge struct {
	unrelated Unrelated
	*pair
	book *ledger
	// carrier is a field that carries the enum; required one that both sides require.
	carrier, required Use
	// byDefault has a field for each number that is its default on both sides.
	byDefault map[int32]Use
}

func (j *judge) enum(p *pair) []*Finding {
	was, is := p.oldEnum, p.newEnum
	e := &enumJudge{unrelated: j.unrelated, pair: p, book: j.valueLedger(was, is), byDefault: map[int32]Use{}}
	for _, use := range slices.Backward(p.uses) {
		if e.carrier.OldField == nil || isPlainCarrier(use) || !isPlainCarrier(e.carrier) {
			e.carrier = use
		}
		switch old, current := use.OldField, use.NewField; {
		case old.Cardinality == shape.Required && current.Cardinality == shape.Required:
			e.required = use
		case mayBeAbsent(old) && mayBeAbsent(current) && old.Default == current.Default:
			e.byDefault[old.DefaultNumber()] = use
		}
	}
	if len(p.uses) == 0 && !was.Closed {
		e.byDefault[0] = Use{} // Whoever uses an open enum has zero as the default.
	}

	var findings []*Finding
	for _, m := range p.values.matches {
		if f := e.value(m); f != nil {
			findings = append(findings, f)
		}
	}
	whole := Finding{Subject: is.Name, Package: is.Package, Pos: is.Pos, Site: Site{Use: e.carrier, Carriers: p.uses, OldEnum: was, NewEnum: is}}
	if !was.Reserved.Equal(is.Reserved) {
		findings = append(findings, e.book.reservations(whole, valueHoldings(was), valueHoldings(is))...)
	}
	if f := whole; was.Closed != is.Closed {
		f.Before, f.After = Verbatim(openness(was)), Verbatim(openness(is))
		f.describe(opennessChange(is.Closed))
		findings = append(findings, &f)
	}
	return append(findings, j.sharedDefaults(p, whole)...)
}

func mayBeAbsent(f *shape.Field) bool {
	return f.Cardinality.Singular() && f.Cardinality != shape.Required
}

// isPlainCarrier reports whether the field itself is no obstacle to its value.
func isPlainCarrier(use Use) bool {
	was, is := use.OldField, use.NewField
	return was.Number == is.Number && was.JSONName == is.JSONName && was.Cardinality == is.Cardinality && was.Key == is.Key
}

func openness(e *shape.Enum) string {
	if e.Closed {
		return "closed"
	}
	return "open"
}

func opennessChange(closes bool) aspect {
	if closes {
		return aspect{
			rule: EnumOpennessChanged, impact: Hurts(OldToNew, Risky, Risky), title: "became closed",
			effect: "A new reader treats a number that it does not list as an unknown field, where an old one kept it.",
			remedy: "Keep it open with `option features.enum_type = OPEN;`",
		}
	}
	return aspect{
		rule: EnumOpennessChanged, impact: Hurts(NewToOld, Risky, Risky), title: "became open",
		effect: "A new writer may pass on a number that it does not list, which an old reader treats as an unknown field.",
		remedy: "Keep it closed with `option features.enum_type = CLOSED;`",
	}
}

func (e *enumJudge) value(m valueMatch) *Finding {
	f := &Finding{
		Package: e.newEnum.Package,
		Site:    Site{Use: e.carrier, Carriers: e.uses, OldEnum: e.oldEnum, NewEnum: e.newEnum, OldValue: m.old, NewValue: m.new},
	}
	switch {
	case m.old == nil:
		f.describe(addedValue(m.new, e.book, e.unlisted(f, NewToOld, e.oldEnum))...)
	case m.new == nil:
		var removed aspect
		removed, f.After = e.book.removal(ValueRemoved, valueMember(m.old), m.old.Names(), e.newEnum.Value(m.old.Number) != nil)
		if unlisted := e.unlisted(f, OldToNew, e.newEnum); unlisted.effect != "" {
			removed.impact, removed.effect, removed.remedy = removed.impact.and(unlisted.impact), unlisted.effect, unlisted.remedy
		}
		f.describe(removed)
		f.Subject, f.Before, f.Pos = e.newEnum.Name.Append(m.old.Name), SpellValue(m.old), e.newEnum.Pos
		return f
	case m.old.SameShape(m.new):
		return nil
	default:
		was, is := valueMember(m.old), valueMember(m.new)
		number, name := e.book.reuse(is, was)
		if !f.describe(e.unrelated.renameAsReuse([]aspect{e.renumbering(f, m), e.naming(m), number, name}, e.newName, was, is, e.book)...) {
			return nil
		}
		f.Before = SpellValue(m.old)
	}
	f.Subject, f.After, f.Pos = e.newEnum.Name.Append(m.new.Name), SpellValue(m.new), m.new.Pos
	return f
}

// unlisted judges a value that the reader does not know. The reader skips it,
// which is harmless unless that leaves a required field unset.
func (e *enumJudge) unlisted(f *Finding, d Direction, reader *shape.Enum) aspect {
	if e.required.NewField == nil {
		return aspect{}
	}
	f.Site.Use = e.required
	field := e.required.NewField.FullName(e.required.NewMessage.Name)
	return aspect{
		impact: Hurts(d, breakingIf(reader.Closed), Breaking),
		effect: fmt.Sprintf("A reader that does not know the value sets it aside, then refuses the message for lack of the required field %s.", field),
		remedy: fmt.Sprintf("Make sure that no writer puts this value in %s while any reader lacks it.", field),
	}
}

func addedValue(v *shape.Value, book *ledger, unlisted aspect) []aspect {
	added := aspect{rule: ValueAdded, title: "was added", impact: unknownToReader(NewToOld).and(unlisted.impact), effect: unlisted.effect, remedy: unlisted.remedy}
	if book.comesBack(valueMember(v)) {
		added.title = "is back unchanged"
	}
	number, name := book.reuse(valueMember(v), nil)
	if number.rule != "" || name.rule != "" {
		added.title = ""
	} else if added.effect == "" {
		added.effect = "A strict JSON reader on the old side refuses it."
	}
	return []aspect{number, name, added}
}

func (e *enumJudge) renumbering(f *Finding, m valueMatch) aspect {
	if m.old.Number == m.new.Number {
		return aspect{}
	}
	a := aspect{
		rule: ValueRenumbered, impact: hurtsBothWays(Breaking, Safe),
		title:  fmt.Sprintf("was renumbered from %d to %d", m.old.Number, m.new.Number),
		effect: "Binary carries the number, so each side reads the other's as another value or as unknown.",
		remedy: fmt.Sprintf("Give %s number %d again.", m.new.Name, m.old.Number),
	}
	for d, number := range []int32{OldToNew: m.old.Number, NewToOld: m.new.Number} {
		if use, ok := e.byDefault[number]; ok && !e.values.same(number, number) {
			f.Site.Use, a.impact = use, a.impact.and(Hurts(Direction(d), Safe, Breaking))
		}
	}
	if a.impact.On(JSON) == Breaking {
		a.effect += " JSON leaves out a default value, and the two sides no longer agree on which that is."
	}
	return a
}

// naming judges the strings that JSON carries for one value.
func (e *enumJudge) naming(m valueMatch) aspect {
	was, is := m.old, m.new
	if was.Name == is.Name && was.JSONName == is.JSONName && slices.Equal(was.Aliases, is.Aliases) {
		return aspect{}
	}
	a := aspect{rule: ValueRenamed, title: aliasChange(was.Aliases, is.Aliases)}
	if was.Name != is.Name {
		a.title = "was renamed from " + was.Name
	} else if was.JSONName != is.JSONName {
		a.title = fmt.Sprintf("changed its JSON string from %q to %q", was.JSONName, is.JSONName)
	}
	readAsNew, readAsOld := e.values.newBySpelling[was.JSONName], e.values.oldBySpelling[is.JSONName]
	a.impact = Hurts(OldToNew, Safe, breakingIf(readAsNew == nil || !e.values.same(was.Number, readAsNew.Number))).
		and(Hurts(NewToOld, Safe, breakingIf(readAsOld == nil || !e.values.same(readAsOld.Number, is.Number))))
	dropped := slices.DeleteFunc(slices.Clone(was.Aliases), func(alias string) bool {
		return e.values.newBySpelling[alias] != nil || e.newEnum.Reserved.HasName(alias)
	})
	switch {
	case a.impact.On(JSON) == Breaking:
		a.effect = fmt.Sprintf("In JSON the old side writes %q and the new side %q, and the value is lost to a side that does not know the other's.", was.JSONName, is.JSONName)
		a.remedy = fmt.Sprintf("Keep %s as the first name. With `option allow_alias = true;` the new one can follow it.", was.Name)
		if was.Name == is.Name {
			a.remedy = fmt.Sprintf("Keep %q as the JSON string.", was.JSONName)
		}
	case len(dropped) > 0:
		a.impact = Hurts(Latent, Safe, Risky)
		a.effect = fmt.Sprintf("No generated writer emits %s, but JSON written by hand or long ago may hold it.", strings.Join(dropped, " or "))
		a.remedy = "Keep the alias, or add `" + spellReserved(shape.Reserved{Names: dropped}, e.newEnum.Editions) + "`"
	}
	return a
}

func aliasChange(was, is []string) string {
	var parts []string
	add := func(verb string, names, others []string) {
		switch names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) }); {
		case len(names) == 1:
			parts = append(parts, verb+" the alias "+names[0])
		case len(names) > 1:
			parts = append(parts, verb+" the aliases "+strings.Join(names, ", "))
		}
	}
	add("lost", was, is)
	add("gained", is, was)
	if parts == nil {
		return "reordered its aliases"
	}
	return strings.Join(parts, " and ")
}

// defaultMoves groups the fields of an enum by how their default changed.
func (p *pair) defaultMoves() map[[2]int32][]Use {
	if p.moves == nil {
		p.moves = map[[2]int32][]Use{}
		for _, use := range p.uses {
			move := [2]int32{use.OldField.DefaultNumber(), use.NewField.DefaultNumber()}
			if use.OldField.Cardinality.Singular() && use.NewField.Cardinality.Singular() && move[0] != move[1] && !p.values.same(move[0], move[1]) {
				p.moves[move] = append(p.moves[move], use)
			}
		}
	}
	return p.moves
}

func (p *pair) sharesDefaultMove(was, is *shape.Field) bool {
	return p.relation != retargeted && len(p.defaultMoves()[[2]int32{was.DefaultNumber(), is.DefaultNumber()}]) > 1
}

// sharedDefaults reports once, at the enum, a default that moved for several
// fields alike, as happens when the enum gets another first value.
func (j *judge) sharedDefaults(p *pair, whole Finding) []*Finding {
	var findings []*Finding
	for _, uses := range p.defaultMoves() {
		first := uses[max(0, slices.IndexFunc(uses, func(use Use) bool { return !use.alwaysSent() }))]
		if !p.sharesDefaultMove(first.OldField, first.NewField) {
			continue
		}
		names := make([]string, len(uses))
		for i, use := range uses {
			names[i] = string(use.NewField.FullName(use.NewMessage.Name))
		}
		slices.Sort(names)
		was, is, fields := spellDefault(j.old, first.OldField), spellDefault(j.new, first.NewField), strings.Join(names, ", ")
		a := defaultChange(was, is, first)
		a.title = fmt.Sprintf("changed the default of %d fields from %s to %s", len(uses), was, is)
		if a.remedy != "" {
			a.remedy = fmt.Sprintf("Keep %s first in the enum, or set `[default = %s]` on each field.", was, was)
		}
		f := whole
		f.Before, f.After, f.Site.Use = Verbatim("default "+was+" for "+fields), Verbatim("default "+is+" for "+fields), first
		f.describe(a)
		findings = append(findings, &f)
	}
	return findings
}
