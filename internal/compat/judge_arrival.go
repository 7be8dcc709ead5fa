package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file judges a type that arrives where older bytes may still travel: at a place
// that has held other types, or under the name of a deleted type.

const olderThanBoth = "The peer or the data that is hurt is older than both versions."

// recall is a deleted type that is back where it travelled.
type recall struct {
	name shape.Name
	// withUser is set if a retired field or rpc brings it back, and isRequired if
	// that is a required field.
	withUser, isRequired bool
}

// recallTypeOf notes the type of a field, if that is a retired one coming back.
func (j *judge) recallTypeOf(m fieldMatch, ledger *ledger) {
	if twin := ledger.retiredTwinOf(m); twin != nil {
		j.recallType(m.new.Type.Name, twin.Cardinality == shape.Required)
	}
}

// recallType notes that a retired user of a type is back. A type that stayed has been
// judged all along, so only one that was deleted needs judging now.
func (j *judge) recallType(name shape.Name, isRequired bool) {
	if defines(j.old, name) || !defines(j.new, name) {
		return
	}
	r := j.recall(name)
	r.withUser = true
	r.isRequired = r.isRequired || isRequired
}

func (j *judge) recall(name shape.Name) *recall {
	if j.recalled[name] == nil {
		j.recalled[name] = &recall{name: name}
		j.recalls = append(j.recalls, j.recalled[name])
	}
	return j.recalled[name]
}

// arrivals must come after the rpcs and the pairs, which recall types.
func (j *judge) arrivals() []*Finding {
	var findings []*Finding
	for _, at := range j.changedPlaces() {
		if j.old.Retired[at.oldName] != nil && defines(j.new, at.is.Name) && !j.sameType(at.was, at.is) {
			findings = append(findings, j.arrivalAt(at)...)
		}
	}
	for _, name := range j.added {
		if j.old.Retired[name] != nil && j.isFoundByName(name) {
			j.recall(name)
		}
	}
	// The fields of a recalled message may recall further types. Only after that is
	// it known which of them are required.
	for i := 0; i < len(j.recalls); i++ {
		p := j.pairWithNothing(j.recalls[i].name)
		ledger := j.ledgerOf(p, []shape.Name{p.newName})
		for _, m := range p.fields {
			j.recallTypeOf(m, ledger)
		}
	}
	for _, r := range j.recalls {
		findings = append(findings, j.recalledType(r)...)
	}
	return findings
}

// isFoundByName reports whether old bytes can reach an added type by its name alone.
// If not, and no retired user comes back, it has nothing to do with the deleted one.
func (j *judge) isFoundByName(name shape.Name) bool {
	deleted := j.old.Retired[name].Deleted
	travelsByItself := deleted == nil || deleted.WasRoot || j.newGraph.isRoot(name) || j.anyPayloads.Named.Match(name)
	return travelsByItself || j.heldOutOfScope()[name]
}

// typesHeldOutOfScope returns the types of the retired fields and rpcs that a narrowed
// freeze leaves alone. It cannot mark those as stale, so their types keep their memory.
func (m *matching) typesHeldOutOfScope() map[shape.Name]bool {
	held := map[shape.Name]bool{}
	for _, memory := range m.old.Retired {
		for i := range memory.Fields {
			if f := &memory.Fields[i]; !m.scope.Has(f.Home(memory.Package)) {
				held[f.Type.Name] = true
			}
		}
	}
	for _, rpc := range m.old.RetiredRPCs {
		if !m.scope.Has(rpc.Package()) {
			held[rpc.Request.Message] = true
			held[rpc.Response.Message] = true
		}
	}
	return held
}

// pairWithNothing pairs a new type with an empty one, so that all its members are added.
func (j *judge) pairWithNothing(name shape.Name) *pair {
	p := &pair{relation: retargeted, oldName: name, newName: name}
	if is := j.new.Message(name); is != nil {
		p.oldMessage = &shape.Message{Name: name}
		p.newMessage = is
		p.fields = matchFields(p.oldMessage, is)
	} else {
		p.oldEnum = &shape.Enum{Name: name}
		p.newEnum = j.new.Enum(name)
		p.values = matchValues(p.oldEnum, p.newEnum)
	}
	return p
}

// arrivalAt checks a place's new type against what its earlier types have left there.
func (j *judge) arrivalAt(at place) []*Finding {
	p := j.pairOf(at.was, at.is)
	if p == nil {
		p = j.pairWithNothing(at.is.Name)
	}
	if !j.afford(p.size()) {
		return []*Finding{uncheckedPlace(at)}
	}
	ledger := j.ledgerOf(p, []shape.Name{at.oldName})
	for _, m := range p.fields {
		j.recallTypeOf(m, ledger)
	}
	findings := againstMemory(p, ledger, func(*member) aspect { return aspect{} })
	for _, f := range findings {
		f.startAdviceWith(fmt.Sprintf("Another type has travelled as %s.", at.text))
		if !isOwn(j.new, at.is.Name) {
			f.Package = at.pkg
			f.Pos = at.pos
		}
	}
	return findings
}

func uncheckedPlace(at place) *Finding {
	const reason = "So much has changed that this was not compared with the types that travelled here before."
	f := &Finding{Subject: at.is.Name, Package: at.pkg, Pos: at.pos, After: Verbatim(at.text)}
	f.describe(aspect{
		rule: NumberReused, impact: hurtsBothWays(Breaking, Breaking), title: "may reuse numbers as " + at.text,
		effect: reason, remedy: "Freeze the change in smaller steps.", noWitness: reason,
	})
	return f
}

// againstMemory judges each member of a pair's new type by what the ledger has retired,
// and by a further test unless the member comes back unchanged.
func againstMemory(p *pair, ledger *ledger, ifNew func(*member) aspect) []*Finding {
	ledger.keepOnlyRetired()
	var findings []*Finding
	add := func(f *Finding, m *member) {
		number, name := ledger.reuse(m, nil)
		var further aspect
		if !ledger.comesBack(m) {
			further = ifNew(m)
		}
		f.After = m.declaration
		if f.describe(number, name, further) {
			findings = append(findings, f)
		}
	}
	if is := p.newMessage; is != nil {
		for _, m := range p.fields {
			if m.new != nil {
				f := &Finding{Subject: m.new.FullName(is.Name), Package: m.new.Home(is.Package), Pos: m.new.Pos}
				f.Site.Use = Use{NewMessage: is, NewField: m.new}
				add(f, fieldMember(m.new))
			}
		}
		_, regrouped := oneofFindings(p, p.fields)
		return append(findings, returnsToOneofs(p, ledger, regrouped)...)
	}
	is := p.newEnum
	keepFirst := keepFirstValue(p, ledger)
	for i := range is.Values {
		value := &is.Values[i]
		f := &Finding{Subject: is.Name.Append(value.Name), Package: is.Package, Pos: value.Pos}
		f.Site = Site{NewEnum: is, NewValue: value}
		add(f, valueMember(value))
		if f.takesNumber {
			f.Advice = append(f.Advice, Advice{Remedy: keepFirst})
		}
	}
	return findings
}

func (f *Finding) startAdviceWith(effect string) {
	f.Advice = append([]Advice{{Effect: effect, NoWitness: olderThanBoth}}, f.Advice...)
}
