package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// recalledType compares a type that is back with what is remembered of it.
func (j *judge) recalledType(r *recall) []*Finding {
	p := j.pairWithNothing(r.name)
	memory := j.old.MemoryOf(r.name)
	ledger := j.ledgerOf(p, []shape.Name{r.name})
	// Of any other type, the memory may have only the members that went before it did.
	isRememberedWhole := memory.Deleted != nil || r.withUser && isOwn(j.new, r.name)

	findings := againstMemory(p, ledger, func(m *member) aspect {
		if isRememberedWhole {
			return newInRecalled(r, p, m)
		}
		return aspect{}
	})
	if isRememberedWhole {
		findings = append(findings, j.missingFromRecalled(r, p, ledger)...)
	}
	if deleted := memory.Deleted; deleted != nil && deleted.IsEnum && p.newEnum != nil {
		if was := (&shape.Enum{Closed: deleted.Closed}); was.Closed != p.newEnum.Closed {
			f := j.recalledFinding(r.name)
			f.Before = spellOpenness(was)
			f.After = spellOpenness(p.newEnum)
			f.describe(opennessChange(p.newEnum.Closed))
			findings = append(findings, f)
		}
	}
	for _, f := range findings {
		f.startAdviceWith(fmt.Sprintf("An earlier %s was deleted.", r.name))
	}
	return findings
}

func (j *judge) recalledFinding(name shape.Name) *Finding {
	f := typeFinding(j.new, name)
	f.Site.NewMessage = j.new.Message(name)
	f.Site.NewEnum = j.new.Enum(name)
	return f
}

// newInRecalled judges a member that the deleted type did not have.
func newInRecalled(r *recall, p *pair, m *member) aspect {
	switch {
	case m.field != nil && m.field.Cardinality == shape.Required:
		return addedAsRequired()
	case m.field == nil && r.isRequired:
		return unlistedInRequired(ValueAdded, "was added", NewToOld, p.newEnum)
	}
	return aspect{}
}

// missingFromRecalled judges the remembered members that the type has come back without.
func (j *judge) missingFromRecalled(r *recall, p *pair, ledger *ledger) []*Finding {
	var findings []*Finding
	for _, m := range ledger.retiredWithNumbers() {
		if ledger.occupant(m.number) != "" {
			continue
		}
		a := aspect{
			rule: FieldRemoved, impact: unknownToReader(OldToNew), title: "did not come back with its type",
			effect: "A strict JSON reader refuses it from an old writer.",
			remedy: "Bring it back too, with `[deprecated = true]`, while any peer or stored data has it.",
		}
		if m.field == nil {
			a.rule = ValueRemoved
		}
		var worse aspect
		if m.field == nil && r.isRequired {
			worse = unlistedInRequired(ValueRemoved, "", OldToNew, p.newEnum)
		} else if m.field != nil && m.field.Cardinality == shape.Required {
			worse = removedAsRequired()
		}
		f := j.recalledFinding(r.name)
		f.Subject = r.name.Append(m.name)
		if m.isExtension() {
			f.Subject = m.field.FullName(r.name)
		}
		f.Before = m.declaration
		f.describe(a, worse)
		findings = append(findings, f)
	}
	return findings
}

func unlistedInRequired(rule Rule, title string, d Direction, reader *shape.Enum) aspect {
	a := unlistedIn("the required field", d, reader)
	a.rule = rule
	a.title = title
	return a
}
