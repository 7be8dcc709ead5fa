package witness

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// maxDepth is how many messages deep a witness may lie.
const maxDepth = 24

// maxCarriers is how many of an enum's fields are tried.
const maxCarriers = 8

// plan says where in a message to put a value, and where to look for it.
type plan struct {
	writer, reader place
	goal           goal
}

// goal is what should hold, and does not in a witness.
type goal uint8

const (
	messageSurvives goal = iota
	fieldSurvives
	matesSurvive
	enumValueSurvives
	// The two places hold different things, so nothing should arrive.
	fieldStaysEmpty
	enumValueStaysAway
	// somethingArrives holds if the reader finds any field of the subject's message set.
	somethingArrives
)

func (g goal) isAboutEnumValue() bool { return g == enumValueSurvives || g == enumValueStaysAway }

// plans returns the places at which a finding may show, deepest first: where a
// verdict comes from inside another type, that is the better proof.
func plans(f *compat.Finding, e compat.Encoding, d compat.Direction) []plan {
	var at places
	switch site := f.Site; {
	case site.Payload == compat.Request:
		at = atRoots(site.OldRPC.Request.Message, site.NewRPC.Request.Message)
	case site.Payload == compat.Response:
		at = atRoots(site.OldRPC.Response.Message, site.NewRPC.Response.Message)
	case site.OldMessage == nil || site.NewMessage == nil:
		return nil
	default:
		at = atRoots(site.OldMessage.Name, site.NewMessage.Name)
	}
	p := planner{encoding: e, direction: d}
	p.addOtherCarriers(f)
	p.addCauses(f, at)
	slices.Reverse(p.plans)
	return p.plans
}

// planner gathers plans, the best one last.
type planner struct {
	encoding  compat.Encoding
	direction compat.Direction
	plans     []plan
}

func (p *planner) add(at places, g goal) {
	if p.direction == compat.NewToOld {
		p.plans = append(p.plans, plan{writer: at.new, reader: at.old, goal: g})
	} else {
		p.plans = append(p.plans, plan{writer: at.old, reader: at.new, goal: g})
	}
}

// addOtherCarriers tries more of an enum's fields, since one may show what
// another cannot. For example, a field without presence does not send a zero.
func (p *planner) addOtherCarriers(f *compat.Finding) {
	site := f.Site
	if site.OldValue == nil && site.NewValue == nil && f.Rule != compat.EnumOpennessChanged {
		return
	}
	for _, use := range slices.Backward(site.Carriers[:min(len(site.Carriers), maxCarriers)]) {
		if use != site.Use {
			at := atRoots(use.OldMessage.Name, use.NewMessage.Name).down(use.OldField, use.NewField)
			p.addEnum(site, at.intoMaps())
		}
	}
}

// addCauses plans for f, and then for each finding in its chain of causes.
func (p *planner) addCauses(f *compat.Finding, at places) {
	for step := f; step != nil && len(at.old.path) < maxDepth; step = step.Causes[p.encoding][p.direction] {
		site := step.Site
		if site.Payload != compat.NoPayload {
			p.add(at, messageSurvives)
			continue
		}
		// An enum further down the chain is carried by the field of the step before.
		if site.OldEnum != nil && step == f {
			at = at.down(site.OldField, site.NewField)
		}
		at = at.intoMaps()
		if site.OldEnum != nil {
			p.addEnum(site, at)
			return
		}
		if site.AreDisjoint {
			p.addDisjoint(site, at)
		}
		if site.OldField == nil && site.NewField == nil {
			return
		}
		if site.OldPath != nil {
			p.add(places{at.old.along(site.OldPath), at.new.along(site.NewPath)}, fieldSurvives)
		}
		if site.OldField == nil {
			if claimant := fieldClaimant(site.OldMessage, site.NewField, p.encoding); claimant != nil {
				p.add(at.down(claimant, site.NewField), fieldStaysEmpty)
			}
		}
		at = at.down(site.OldField, site.NewField)
		at.old.mate = site.OldMate
		at.new.mate = site.NewMate
		if site.OldMate != nil {
			p.add(at, matesSurvive)
		} else {
			p.add(at, fieldSurvives)
		}
		if site.AreUnrelated && p.encoding == compat.Binary {
			p.add(at, fieldStaysEmpty)
		}
	}
}

// addDisjoint has the writer set its first field.
func (p *planner) addDisjoint(site compat.Site, at places) {
	if p.direction == compat.NewToOld {
		p.add(at.down(nil, &site.NewMessage.Fields[0]), somethingArrives)
	} else {
		p.add(at.down(&site.OldMessage.Fields[0], nil), somethingArrives)
	}
}

func (p *planner) addEnum(site compat.Site, at places) {
	at.old.value = site.OldValue
	at.new.value = site.NewValue
	if site.OldValue == nil && site.NewValue == nil {
		p.add(at, fieldSurvives)
		return
	}
	p.add(at, enumValueSurvives)
	if site.AreUnrelated && p.encoding == compat.Binary {
		p.add(at, enumValueStaysAway)
	}
	if site.OldValue == nil {
		at.old.value = valueClaimant(site.OldEnum, site.NewValue, p.encoding)
		if at.old.value != nil {
			p.add(at, enumValueStaysAway)
		}
	}
}

// fieldClaimant returns the field of m that is taken for f on the wire, or nil.
func fieldClaimant(m *shape.Message, f *shape.Field, e compat.Encoding) *shape.Field {
	if e == compat.Binary {
		return m.Field(f.Number)
	}
	for i := range m.Fields {
		other := &m.Fields[i]
		if acceptsKey(other, f.Name) || acceptsKey(other, f.JSONName) {
			return other
		}
	}
	return nil
}

func acceptsKey(f *shape.Field, key string) bool { return key == f.Name || key == f.JSONName }

// valueClaimant is like fieldClaimant for the values of an enum.
func valueClaimant(enum *shape.Enum, v *shape.Value, e compat.Encoding) *shape.Value {
	if e == compat.Binary {
		return enum.Value(v.Number)
	}
	for i := range enum.Values {
		other := &enum.Values[i]
		if slices.Contains(v.Spellings(), other.JSONName) || slices.Contains(other.Spellings(), v.JSONName) {
			return other
		}
	}
	return nil
}
