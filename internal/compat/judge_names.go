package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// types judges whole types: those that came, went, moved or changed origin.
func (j *judge) types() []*Finding {
	var findings []*Finding
	for _, p := range j.pairs {
		if p.relation == renamed {
			findings = append(findings, j.renaming(p)...)
		} else if was, is := p.origins(); p.relation == sameName && was != is {
			f := typeFinding(j.new, p.newName)
			f.Before, f.After = Verbatim(originNames[was]), Verbatim(originNames[is])
			f.describe(aspect{rule: TypeOriginChanged, title: "was " + f.Before.Shown + " and is now " + f.After.Shown})
			findings = append(findings, f)
		}
	}
	findings = append(findings, j.goneTypes()...)
	return append(findings, j.freshTypes()...)
}

var originNames = [...]string{shape.Own: "declared in the inputs", shape.Imported: "imported", shape.External: "known by name alone"}

// typeFinding starts a finding about a type, which c must define.
func typeFinding(c *shape.Contract, name shape.Name) *Finding {
	f := &Finding{Subject: name}
	f.Package, _, f.Pos = describeType(c, name)
	return f
}

func spellType(c *shape.Contract, name shape.Name) Spelling {
	if c.Message(name) != nil {
		return Verbatim("message " + string(name))
	}
	return Verbatim("enum " + string(name))
}

func (j *judge) renaming(p *pair) []*Finding {
	a := j.renameAspect(p)
	// A nested type that kept its place follows its parent, which says it all.
	parent := j.byName[[2]shape.Name{p.oldName.Parent(), p.newName.Parent()}]
	if parent != nil && parent.relation == renamed && p.oldName.Short() == p.newName.Short() &&
		a.impact.usual() <= j.renameAspect(parent).impact.usual() {
		return nil
	}
	f := typeFinding(j.new, p.newName)
	f.rename, f.Before, f.After = p, spellType(j.old, p.oldName), spellType(j.new, p.newName)
	f.oldPackage, _, _ = describeType(j.old, p.oldName)
	f.Site = Site{Use: Use{OldMessage: p.oldMessage, NewMessage: p.newMessage}, OldEnum: p.oldEnum, NewEnum: p.newEnum}
	f.describe(a)
	return []*Finding{f}
}

func (j *judge) renameAspect(p *pair) aspect {
	a := aspect{rule: TypeRenamed, title: "was renamed from " + string(p.oldName)}
	switch {
	case p.oldMessage == nil:
		return a
	case j.oldGraph.isRoot(p.oldName):
		a.effect = "No rpc or other message referred to it, so it travels by itself: as an event, as a stored record or in an Any. Whatever finds it by name, such as a schema registry or a type header, no longer does."
	case j.usesAny:
		a.effect = anyCarriesNames(p.oldName)
	default:
		return a
	}
	a.impact, a.remedy = hurtsBothWays(Risky, Risky), "Keep the old name, or make sure that nothing on the wire or in storage carries it."
	return a
}

func (j *judge) goneTypes() []*Finding {
	var findings []*Finding
	reported, cycles := map[shape.Name]bool{}, map[int]bool{}
	for _, name := range j.gone {
		f := typeFinding(j.old, name)
		f.Before, f.Site.OldMessage, f.Site.OldEnum = spellType(j.old, name), j.old.Message(name), j.old.Enum(name)
		_, origin, _ := describeType(j.old, name)
		cycle := j.oldGraph.cycle[name]
		switch pos, byNameAlone := j.newGraph.byNameAlone[name]; {
		case byNameAlone:
			f.Pos, f.After = pos, Verbatim("external "+string(name))
			f.describe(aspect{
				rule: TypeTurnedExternal, impact: Hurts(Latent, Risky, Risky), title: "was frozen in full and is now known by name alone",
				effect: "Changes to it would no longer be checked.", remedy: "Add -I DIR with the folder that holds its file.",
			})
		case j.renamedTo[name] != nil || !j.oldGraph.isRoot(name):
			continue
		case reported[name.Parent()] || cycles[cycle] && j.scope.Has(f.Package):
			reported[name] = true
			continue
		case f.Site.OldMessage != nil && origin == shape.Own:
			reported[name], cycles[cycle] = true, j.scope.Has(f.Package)
			f.describe(aspect{
				rule: TypeRemoved, impact: Hurts(OldToNew, Risky, Risky), title: "was removed",
				effect: "No rpc or other message referred to it, so it travelled by itself: as an event, as a stored record or in an Any. Nothing can read one now.",
				remedy: "Keep it, with `option deprecated = true;`, until none is left in a queue or a store.",
			})
			if parent := j.new.Message(j.currentName(name.Parent())); parent != nil {
				f.Pos = parent.Pos
			}
		case f.Site.OldEnum != nil && j.old.Message(name.Parent()) != nil && !defines(j.new, j.currentName(name.Parent())):
			continue
		default:
			f.describe(aspect{rule: TypeRemoved, title: "was removed"})
		}
		findings = append(findings, f)
	}
	return findings
}

func (j *judge) freshTypes() []*Finding {
	var findings []*Finding
	cycles := map[int]bool{}
	for _, name := range j.fresh {
		findings = append(findings, j.revived(name)...)
		f := typeFinding(j.new, name)
		f.After, f.Site.NewMessage, f.Site.NewEnum = spellType(j.new, name), j.new.Message(name), j.new.Enum(name)
		_, origin, _ := describeType(j.new, name)
		cycle := j.newGraph.cycle[name]
		switch _, byNameAlone := j.oldGraph.byNameAlone[name]; {
		case byNameAlone:
			f.Before = Verbatim("external " + string(name))
			f.describe(aspect{rule: TypeOriginChanged, title: "was known by name alone and is now known in full"})
		case j.renamedFrom[name] != nil, j.newGraph.referredAtHome[cycle], origin == shape.Imported && j.newGraph.referred[cycle]:
			continue
		case j.new.Message(name.Parent()) != nil && !defines(j.old, name.Parent()), cycles[cycle]:
			continue
		default:
			cycles[cycle] = j.scope.Has(f.Package)
			f.describe(aspect{rule: TypeAdded, title: "was added"})
		}
		findings = append(findings, f)
	}
	return findings
}

// revived holds a type to the memory of a deleted one that had its name.
func (j *judge) revived(name shape.Name) []*Finding {
	if j.old.Retired[name] == nil {
		return nil
	}
	var findings []*Finding
	add := func(f *Finding, book *ledger, m *member) {
		f.After = m.text
		if f.describe(book.reuse(m, nil)) {
			f.Effect = join(fmt.Sprintf("An earlier %s was deleted.", name), f.Effect)
			findings = append(findings, f)
		}
	}
	if is := j.new.Message(name); is != nil {
		book := j.fieldLedger(&shape.Message{Name: name}, is)
		for i := range is.Fields {
			field := &is.Fields[i]
			add(&Finding{Subject: field.FullName(name), Package: field.Home(is.Package), Pos: field.Pos, Site: Site{Use: Use{NewMessage: is, NewField: field}}}, book, fieldMember(field))
		}
	} else {
		is := j.new.Enum(name)
		book := j.valueLedger(&shape.Enum{Name: name}, is)
		for i := range is.Values {
			value := &is.Values[i]
			add(&Finding{Subject: name.Append(value.Name), Package: is.Package, Pos: value.Pos, Site: Site{NewEnum: is, NewValue: value}}, book, valueMember(value))
		}
	}
	return findings
}
