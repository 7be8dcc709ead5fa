package witness

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild"
)

// version is one side of a comparison, with the schemas built from it so far.
type version struct {
	contract  *shape.Contract
	schemas   map[string]*rebuild.Schema
	extendees func() map[string]shape.Name
}

func newVersion(c *shape.Contract) *version {
	return &version{
		contract: c, schemas: map[string]*rebuild.Schema{},
		extendees: sync.OnceValue(func() map[string]shape.Name { return compat.Extendees(c) }),
	}
}

// touched adds the messages that a payload for a plan can have content in: those
// on the way to here, and those that take the numbers or keys used over there.
func (v *version) touched(names map[shape.Name]bool, here, there place, e compat.Encoding) {
	onPath := []shape.Name{here.root}
	for _, f := range append(slices.Clip(here.path), here.mate) {
		if f != nil && f.Type.Name != "" {
			onPath = append(onPath, f.Type.Name)
		}
	}
	// A JSON parser looks an extension's name up among those of all messages.
	for _, f := range there.path {
		if f != nil && f.IsExtension() && e != compat.Binary {
			v.withRequired(names, v.extendees()[f.Name])
		}
	}
	for _, name := range onPath {
		v.withRequired(names, name)
		for _, f := range append(slices.Clip(there.path), there.mate) {
			if m := v.contract.Message(name); m != nil && f != nil {
				if holder := fieldHolder(m, f, e); holder != nil {
					v.withRequired(names, holder.Type.Name)
				}
			}
		}
	}
}

func (v *version) withRequired(names map[shape.Name]bool, name shape.Name) {
	if m := v.contract.Message(name); m != nil && !names[name] {
		names[name] = true
		for i := range m.Fields {
			if m.Fields[i].Cardinality == shape.Required {
				v.withRequired(names, m.Fields[i].Type.Name)
			}
		}
	}
}

var errMessageSet = errors.New("a MessageSet")

// schema has in full those of the named messages that this version defines.
func (v *version) schema(names map[shape.Name]bool) (*rebuild.Schema, error) {
	sorted := slices.Sorted(maps.Keys(names))
	key := fmt.Sprint(sorted)
	if schema := v.schemas[key]; schema != nil {
		return schema, nil
	}
	var messages []*shape.Message
	for _, name := range sorted {
		if m := v.contract.Message(name); m != nil && m.MessageSet {
			return nil, errMessageSet
		} else if m != nil {
			messages = append(messages, m)
		}
	}
	schema, err := rebuild.NewSchema(v.contract, messages)
	// Findings come in order of position, so neighbours share a schema.
	const kept = 8
	if len(v.schemas) == kept {
		clear(v.schemas)
	}
	v.schemas[key] = schema
	return schema, err
}

// knows reports whether all the types on the way to a place are defined.
func (v *version) knows(p place) bool {
	return v.contract.Message(p.root) != nil && !slices.ContainsFunc(append(slices.Clip(p.path), p.mate), func(f *shape.Field) bool {
		return f != nil && f.Type.Name != "" && v.contract.Message(f.Type.Name) == nil && v.contract.Enum(f.Type.Name) == nil
	})
}
