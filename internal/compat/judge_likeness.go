package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file judges how much two types with different names have in common as a whole.

// likeness says what connects the members of two types. Placeholders do not count.
type likeness struct {
	// isKnown is false until the rest is worked out.
	isKnown bool
	// hasRelatedMember is set if two matched members have related names, and hasUnrelatedMember if two have not.
	hasRelatedMember, hasUnrelatedMember bool
	// sharesNumber and sharesKey are set if anything at all arrives in binary, and in JSON.
	sharesNumber, sharesKey bool
}

func (p *pair) likeness() likeness {
	if p.alike.isKnown {
		return p.alike
	}
	l := likeness{isKnown: true}
	note := func(areUnrelated bool) {
		l.hasUnrelatedMember = l.hasUnrelatedMember || areUnrelated
		l.hasRelatedMember = l.hasRelatedMember || !areUnrelated
	}
	for _, m := range p.fields {
		if m.old != nil && m.new != nil {
			note(p.areUnrelatedFields(m.old, m.new))
			l.sharesKey = l.sharesKey || intersects(m.old.Spellings(), m.new.Spellings())
		}
		l.sharesNumber = l.sharesNumber || m.old != nil && p.newMessage.Field(m.old.Number) != nil
	}
	if p.values != nil {
		for _, m := range p.values.matches {
			if m.old != nil && m.new != nil && !isPlaceholder(p.oldEnum, m.old) {
				note(p.areUnrelatedValues(m.old, m.new))
			}
		}
	}
	p.alike = l
	return l
}

// isEmptied reports whether a message with fields gives way to one without.
func (p *pair) isEmptied() bool {
	return p.oldMessage != nil && len(p.oldMessage.Fields) > 0 && len(p.newMessage.Fields) == 0
}

// emptied is the harm to an old reader that still expects content. Reserving the
// fields says that none does.
func (p *pair) emptied() Advice {
	if p.emptying == nil {
		p.emptying = new(adviceOnEmptying(p))
	}
	return *p.emptying
}

func adviceOnEmptying(p *pair) Advice {
	missing := subtract(declaredNames(p.oldMessage), p.newMessage.Reserved)
	return Advice{
		Harm:      Hurts(NewToOld, RiskyIf(len(missing.Numbers) > 0), RiskyIf(len(missing.Names) > 0)),
		Effect:    fmt.Sprintf("%s has no fields, so an old reader finds all of %s unset.", p.newName, p.oldName),
		NoWitness: "A new writer has nothing to send. The harm is to a reader that relies on what it used to get.",
	}
}

// declaredNames returns what would have to be reserved if all of a message's fields went.
func declaredNames(m *shape.Message) shape.Reserved {
	return claimsOf(m.Fields, func(f *shape.Field) (int32, []string) {
		if f.IsExtension() {
			return f.Number, nil
		}
		return f.Number, []string{f.Name}
	})
}

// disjoint judges two messages between which no value passes, although both have fields.
// It is the zero aspect for any other pair.
func (p *pair) disjoint(rule Rule) aspect {
	if p.oldMessage == nil || !p.isNamed() || len(p.oldMessage.Fields) == 0 || len(p.newMessage.Fields) == 0 {
		return aspect{}
	}
	l := p.likeness()
	if l.sharesNumber {
		return aspect{}
	}
	return aspect{
		rule: rule, impact: hurtsBothWays(Breaking, breakingIf(!l.sharesKey)),
		title:     "shares no field number with " + string(p.oldName),
		effect:    "Each side reads the other's message as an empty one.",
		noWitness: "The messages that were tried have no content to lose.",
	}
}

// doubtfulRename judges a renamed type that is more likely another type altogether.
func (p *pair) doubtfulRename() aspect {
	l := p.likeness()
	if l.hasRelatedMember {
		return aspect{}
	}
	keep := fmt.Sprintf("Keep %s where it was, and use %s in a new field or rpc.", p.oldName, p.newName)
	if a := p.disjoint(TypeRenamed); a.rule != "" && !p.reservesOldNumbers() {
		a.remedy = keep
		return a
	}
	if !l.hasUnrelatedMember || !areUnrelated(p.oldName.Short(), p.newName.Short(), nil) {
		return aspect{}
	}
	return aspect{
		rule: TypeRenamed, impact: hurtsBothWays(Risky, Safe), noWitness: onlyMeaning,
		effect: "Neither its name nor that of any member resembles the old one, " +
			"so the same numbers may now mean something else.",
		remedy: "If it is another type, do not put it in the old one's place. " + keep,
	}
}

func (p *pair) reservesOldNumbers() bool {
	return len(declaredNames(p.oldMessage).Numbers.Minus(p.newMessage.Reserved.Numbers)) == 0
}

// adviseOnBorrowedNames mends the remedies within a message that is really another one,
// under a name that still has its old use. Editing its fields would break its own places.
func (j *judge) adviseOnBorrowedNames() {
	advised := map[shape.Name]bool{}
	for _, p := range j.pairs {
		namesakes := j.byName[namePair{p.newName, p.newName}]
		if p.relation != retargeted || p.oldMessage == nil || namesakes == nil || advised[p.newName] {
			continue
		}
		if p.hasSameFields() && namesakes.oldMessage != nil && !namesakes.hasSameFields() {
			advised[p.newName] = true
			for _, f := range namesakes.findings {
				const format = "%s now has the fields of %s, and stands in its place. Give each type its old name."
				f.replaceRemedy(fmt.Sprintf(format, p.newName, p.oldName))
			}
		}
	}
}

func (p *pair) hasSameFields() bool {
	return len(p.oldMessage.Fields) == len(p.newMessage.Fields) && p.keepsEveryMember()
}
