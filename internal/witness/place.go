package witness

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// place is a spot in a message, on one side.
type place struct {
	root shape.Name
	// path leads through message fields to the subject, which is last, and nil
	// if this side lacks it. A map counts as a list of entries. Without a path,
	// the subject is the root itself.
	path []*shape.Field
	// mate is a field that shares a oneof with the subject on one side.
	mate *shape.Field
	// value is set if the finding is about one value of the subject's enum.
	value *shape.Value
}

func (p place) subject() *shape.Field { return p.path[len(p.path)-1] }

// hasSubject reports whether the subject is a field that this side has.
func (p place) hasSubject() bool { return len(p.path) > 0 && p.subject() != nil }

// fields returns the path and the mate. The subject and the mate may be nil.
func (p place) fields() []*shape.Field { return append(slices.Clip(p.path), p.mate) }

func (p place) down(f *shape.Field) place {
	p.path = append(slices.Clip(p.path), f)
	return p
}

// along goes down some fields, and through the entry of each map but the last.
func (p place) along(path []*shape.Field) place {
	for i, f := range path {
		p = p.down(f)
		if f.Cardinality == shape.Map && i < len(path)-1 {
			p = p.down(mapValue(f))
		}
	}
	return p
}

// places is one spot in a message, on the old side and on the new.
type places struct{ old, new place }

func atRoots(old, current shape.Name) places { return places{place{root: old}, place{root: current}} }

func (at places) down(old, current *shape.Field) places {
	return places{at.old.down(old), at.new.down(current)}
}

// intoMaps goes from two maps to their values, and leaves other places as they are.
func (at places) intoMaps() places {
	if len(at.old.path) == 0 {
		return at
	}
	was, is := at.old.subject(), at.new.subject()
	if was.Cardinality == shape.Map && is.Cardinality == shape.Map {
		return at.down(mapValue(was), mapValue(is))
	}
	return at
}

func mapValue(f *shape.Field) *shape.Field {
	return &shape.Field{Name: "value", JSONName: "value", Number: 2, Type: f.Type, Cardinality: shape.Optional}
}
