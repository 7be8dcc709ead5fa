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

// place is a spot in a message, on one side.
type place struct {
	root shape.Name
	// path leads through message fields to the subject, which is last, and nil
	// if this side lacks it. A map counts as a list of entries. Without a path,
	// the subject is the root itself.
	path  []*shape.Field
	mate  *shape.Field
	value *shape.Value
}

func (p place) subject() *shape.Field { return p.path[len(p.path)-1] }

func (p place) down(f *shape.Field) place {
	p.path = append(slices.Clip(p.path), f)
	return p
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
)

// plans returns the places at which a finding may show, deepest first: where a
// verdict comes from inside another type, that is the better proof.
func plans(f *compat.Finding, e compat.Encoding, d compat.Direction) []plan {
	var found []plan
	add := func(was, is place, g goal) {
		if d == compat.NewToOld {
			was, is = is, was
		}
		found = append(found, plan{was, is, g})
	}
	var was, is place
	// What one field cannot show, another may: a zero without presence is not sent.
	for _, use := range slices.Backward(f.Site.Carriers[:min(len(f.Site.Carriers), maxCarriers)]) {
		if use != f.Site.Use && (f.Site.OldValue != nil || f.Site.NewValue != nil || f.Rule == compat.EnumOpennessChanged) {
			was, is := intoMaps(place{root: use.OldMessage.Name}.down(use.OldField), place{root: use.NewMessage.Name}.down(use.NewField))
			enumPlans(f.Site, e, was, is, add)
		}
	}
	switch site := f.Site; {
	case site.Payload == compat.Request:
		was.root, is.root = site.OldRPC.Request.Message, site.NewRPC.Request.Message
	case site.Payload == compat.Response:
		was.root, is.root = site.OldRPC.Response.Message, site.NewRPC.Response.Message
	case site.OldMessage == nil || site.NewMessage == nil:
		return nil
	default:
		was.root, is.root = site.OldMessage.Name, site.NewMessage.Name
	}

	for step := f; step != nil && len(was.path) < maxDepth; step = step.Causes[e][d] {
		site := step.Site
		if site.Payload != compat.NoPayload {
			add(was, is, messageSurvives)
			continue
		}
		if site.OldEnum != nil && step == f {
			was, is = was.down(site.OldField), is.down(site.NewField)
		}
		was, is = intoMaps(was, is)
		if site.OldEnum != nil {
			enumPlans(site, e, was, is, add)
			break
		}
		if site.OldField == nil && site.NewField == nil {
			break
		}
		if site.OldField == nil {
			if holder := fieldHolder(site.OldMessage, site.NewField, e); holder != nil {
				add(was.down(holder), is.down(site.NewField), fieldStaysEmpty)
			}
		}
		was, is = was.down(site.OldField), is.down(site.NewField)
		if was.mate, is.mate = site.OldMate, site.NewMate; was.mate != nil {
			add(was, is, matesSurvive)
		} else {
			add(was, is, fieldSurvives)
		}
	}
	slices.Reverse(found)
	return found
}

func enumPlans(site compat.Site, e compat.Encoding, was, is place, add func(was, is place, g goal)) {
	was.value, is.value = site.OldValue, site.NewValue
	if was.value == nil && is.value == nil {
		add(was, is, fieldSurvives)
		return
	}
	add(was, is, enumValueSurvives)
	if was.value == nil {
		if was.value = valueHolder(site.OldEnum, is.value, e); was.value != nil {
			add(was, is, enumValueStaysAway)
		}
	}
}

// intoMaps goes from two maps to their values, and leaves other places as they are.
func intoMaps(was, is place) (place, place) {
	if len(was.path) > 0 && was.subject().Cardinality == shape.Map && is.subject().Cardinality == shape.Map {
		return was.down(mapValue(was.subject())), is.down(mapValue(is.subject()))
	}
	return was, is
}

func mapValue(f *shape.Field) *shape.Field {
	return &shape.Field{Name: "value", JSONName: "value", Number: 2, Type: f.Type, Cardinality: shape.Optional}
}

// fieldHolder returns the field of m that is taken for f on the wire, or nil.
func fieldHolder(m *shape.Message, f *shape.Field, e compat.Encoding) *shape.Field {
	if e == compat.Binary {
		return m.Field(f.Number)
	}
	for i := range m.Fields {
		if other := &m.Fields[i]; other.Name == f.Name || other.Name == f.JSONName || other.JSONName == f.Name || other.JSONName == f.JSONName {
			return other
		}
	}
	return nil
}

func valueHolder(enum *shape.Enum, v *shape.Value, e compat.Encoding) *shape.Value {
	if e == compat.Binary {
		return enum.Value(v.Number)
	}
	for i := range enum.Values {
		if other := &enum.Values[i]; slices.Contains(v.Spellings(), other.JSONName) || slices.Contains(other.Spellings(), v.JSONName) {
			return other
		}
	}
	return nil
}
