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
		contract:  c,
		schemas:   map[string]*rebuild.Schema{},
		extendees: sync.OnceValue(func() map[string]shape.Name { return compat.Extendees(c) }),
	}
}

// addTouched adds the messages in which a plan's payload can have content: those
// on the way to this side's place, and those that this side has under the
// numbers or keys on the way to the other side's.
func (v *version) addTouched(names map[shape.Name]bool, ours, theirs place, e compat.Encoding) {
	onPath := []shape.Name{ours.root}
	for _, f := range ours.fields() {
		if f != nil && f.Type.Name != "" {
			onPath = append(onPath, f.Type.Name)
		}
	}
	// A JSON parser looks an extension's name up among those of all messages.
	for _, f := range theirs.path {
		if f != nil && f.IsExtension() && e != compat.Binary {
			v.addWithRequired(names, v.extendees()[f.Name])
		}
	}
	for _, name := range onPath {
		v.addWithRequired(names, name)
		m := v.contract.Message(name)
		for _, f := range theirs.fields() {
			if m == nil || f == nil {
				continue
			}
			if claimant := fieldClaimant(m, f, e); claimant != nil {
				v.addWithRequired(names, claimant.Type.Name)
			}
		}
	}
}

// addWithRequired adds a message, and those that its required fields lead to.
func (v *version) addWithRequired(names map[shape.Name]bool, name shape.Name) {
	if m := v.contract.Message(name); m != nil && !names[name] {
		names[name] = true
		for i := range m.Fields {
			if m.Fields[i].Cardinality == shape.Required {
				v.addWithRequired(names, m.Fields[i].Type.Name)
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
		m := v.contract.Message(name)
		if m == nil {
			continue
		}
		if m.MessageSet {
			return nil, errMessageSet
		}
		messages = append(messages, m)
	}
	schema, err := rebuild.NewSchema(v.contract, messages)
	if err != nil {
		return nil, err
	}
	// Findings come in order of position, so neighbours share a schema.
	const kept = 8
	if len(v.schemas) == kept {
		clear(v.schemas)
	}
	v.schemas[key] = schema
	return schema, nil
}

// knows reports whether all the types on the way to a place are defined.
func (v *version) knows(p place) bool {
	for _, f := range p.fields() {
		if f == nil || f.Type.Name == "" {
			continue
		}
		if v.contract.Message(f.Type.Name) == nil && v.contract.Enum(f.Type.Name) == nil {
			return false
		}
	}
	return v.contract.Message(p.root) != nil
}
