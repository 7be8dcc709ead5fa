package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file judges the renames under which the bytes survive and their meaning may not.

// withMeaning adds what a field's new name may mean to its aspects, which have the rename.
func (j *judge) withMeaning(aspects []aspect, f *Finding, p *pair, m fieldMatch) []aspect {
	meaning := j.renamedField(f, p, m)
	rename := &aspects[slices.IndexFunc(aspects, func(a aspect) bool { return a.rule == FieldRenamed })]
	if f.Site.AreUnrelated {
		rename.title = "has the number of " + m.old.Name
	}
	if m.successor != nil {
		// The successor answers to the old name in JSON, whatever its json_name.
		*rename = aspect{
			rule: FieldSuperseded, impact: hurtsBothWays(Safe, Breaking),
			title:  rename.title + ", whose name goes to a new field",
			effect: fmt.Sprintf("In JSON, what an old peer sends as %s is read as the new field.", m.old.Name),
			remedy: fmt.Sprintf("Keep the name %s for this field, with `[deprecated = true]`, "+
				"and give the new field another.", m.old.Name),
		}
	}
	return append(aspects, meaning)
}

// renamedField judges, in binary, a field that has another name under its number.
func (j *judge) renamedField(f *Finding, p *pair, m fieldMatch) aspect {
	was, is := m.old, m.new
	if was.Number != is.Number || !p.isNamed() {
		return aspect{}
	}
	readAs := readAsEachOther(was.Name, is.Name)
	switch {
	case m.successor != nil:
		f.Site.OldPath = []*shape.Field{was}
		f.Site.NewPath = []*shape.Field{m.successor}
		return superseded(was, is)
	case p.relation == retargeted && p.areUnrelatedFields(was, is):
		f.Site.AreUnrelated = true
		return aspect{rule: FieldRenamed, impact: hurtsBothWays(Breaking, Safe), effect: readAs, noWitness: onlyMeaning}
	case p.relation == retargeted && j.newTypeExisted(p) && !isOneNameOrLonger(was.Name, is.Name):
		f.Site.AreUnrelated = true
		return aspect{rule: FieldRenamed, impact: hurtsBothWays(Risky, Safe), effect: readAs, noWitness: onlyMeaning}
	case p.areUnrelatedFields(was, is) && j.areUnrelatedTypes(p, was, is):
		f.Site.AreUnrelated = true
		return aspect{
			rule: FieldRenamed, impact: hurtsBothWays(Risky, Safe), noWitness: onlyMeaning,
			effect: "Neither its name nor its type's resembles the old one, so this may be a reuse of the number. " +
				readAs,
			remedy: fmt.Sprintf("If %s is not %s under a new name, keep or reserve the old field, "+
				"and add the new one beside it.", is.Name, was.Name),
		}
	}
	return j.underMask(p, was)
}

// isOneNameOrLonger tells time and start_time from start_time and end_time.
func isOneNameOrLonger(a, b string) bool {
	return foldName(a) == foldName(b) || extends(a, b) || extends(b, a)
}

func readAsEachOther(oldName, newName string) string {
	return fmt.Sprintf("In binary, %s is read as %s, and %[2]s as %[1]s.", oldName, newName)
}

const onlyMeaning = "The bytes survive. What changes is their meaning, which no decoder can show."

func superseded(was, is *shape.Field) aspect {
	return aspect{
		rule: FieldSuperseded, impact: hurtsBothWays(Risky, Safe), noWitness: onlyMeaning,
		effect: fmt.Sprintf("In binary the bytes survive, but an old peer sends and reads only number %d: "+
			"code that uses the new %s does not understand it.", was.Number, was.Name),
		remedy: fmt.Sprintf("If the names are to stay so, write and read %s too until no old peer is left.", is.Name),
	}
}

func (j *judge) underMask(p *pair, was *shape.Field) aspect {
	mask := j.masks()[p.oldName]
	if mask == "" || was.IsExtension() {
		return aspect{}
	}
	return aspect{
		rule: FieldRenamed, impact: hurtsBothWays(Risky, Safe),
		effect: fmt.Sprintf("The FieldMask %s carries field names as text, in binary too: "+
			"a path with the other side's name is refused or ignored.", mask),
		remedy:    fmt.Sprintf("Keep the name %s, or have whoever reads the mask accept both.", was.Name),
		noWitness: "The field's bytes do not change. Its name travels as text in a FieldMask.",
	}
}

// areUnrelatedFields does not count the words of the message, nor those that all the
// members of the oneof have, such as JOB in start_job and pause_job.
func (p *pair) areUnrelatedFields(was, is *shape.Field) bool {
	if was.JSONName == is.JSONName {
		return false
	}
	context := slices.Concat(shortNameWords(p.oldName, p.newName), p.wordsOfOneof(was).ofFields)
	return areUnrelated(was.Name, is.Name, context)
}

// areUnrelatedTypes reports whether a field's message or enum became one with an
// unrelated name. An enum is still recognized by its values.
func (j *judge) areUnrelatedTypes(holder *pair, was, is *shape.Field) bool {
	p := j.pairOf(was.Type, is.Type)
	if p == nil {
		return false
	}
	context := slices.Concat(shortNameWords(holder.oldName, holder.newName), holder.wordsOfOneof(was).ofTypes)
	keepsAValue := p.oldEnum != nil && p.likeness().hasRelatedMember
	return !keepsAValue && areUnrelated(p.oldName.Short(), p.newName.Short(), context)
}

// oneofWords are the words that all the members of a oneof have in common.
type oneofWords struct{ ofFields, ofTypes []string }

// wordsOfOneof returns them for an old field's oneof.
func (p *pair) wordsOfOneof(f *shape.Field) oneofWords {
	if f.Oneof != 0 && p.oneofWords == nil {
		fields, types := map[int32][]string{}, map[int32][]string{}
		for _, member := range p.oldMessage.Fields {
			fields[member.Oneof] = append(fields[member.Oneof], member.Name)
			types[member.Oneof] = append(types[member.Oneof], member.Type.Name.Short())
		}
		p.oneofWords = map[int32]oneofWords{}
		for oneof := range fields {
			p.oneofWords[oneof] = oneofWords{commonWords(fields[oneof]), commonWords(types[oneof])}
		}
		delete(p.oneofWords, 0)
	}
	return p.oneofWords[f.Oneof]
}

// areUnrelatedValues takes any two placeholders, such as UNKNOWN and UNSPECIFIED, for one.
func (p *pair) areUnrelatedValues(was, is *shape.Value) bool {
	if p.enumWords == nil {
		p.enumWords = slices.Concat(enumWords(p.oldEnum), enumWords(p.newEnum))
	}
	arePlaceholders := isPlaceholder(p.oldEnum, was) && isPlaceholder(p.newEnum, is)
	return !arePlaceholders && !intersects(was.Spellings(), is.Spellings()) &&
		areUnrelated(was.Name, is.Name, p.enumWords)
}

// renamedValue judges, in binary, the value that another enum has under the same number.
func (e *enumJudge) renamedValue(f *Finding, m valueMatch) aspect {
	if e.relation != retargeted || m.old.Number != m.new.Number || !e.areUnrelatedValues(m.old, m.new) {
		return aspect{}
	}
	f.Site.AreUnrelated = true
	return aspect{
		rule: ValueRenamed, impact: hurtsBothWays(Breaking, Safe), noWitness: onlyMeaning,
		effect: readAsEachOther(m.old.Name, m.new.Name),
	}
}
