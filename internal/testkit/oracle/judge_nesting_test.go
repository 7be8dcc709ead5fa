package oracle_test

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// nestedFields judges the fields that one side has at the top of a message, and the
// other one message deeper. What the writer has set there must be found by the reader.
func (j judge) nestedFields(sent, got protoreflect.Message) error {
	for _, n := range nestedIn(j.reader, got, j.writer, sent) {
		if n.atTop.isSet && !n.inside.isSet {
			return fmt.Errorf("%s did not arrive in the sub-message", n.atTop.name)
		}
	}
	for _, n := range nestedIn(j.writer, sent, j.reader, got) {
		if n.inside.isSet && !n.atTop.isSet {
			return fmt.Errorf("%s did not come out of the sub-message", n.inside.name)
		}
	}
	return nil
}

// nesting is one field, in a message of each side.
type nesting struct{ inside, atTop fieldState }

type fieldState struct {
	name  protoreflect.FullName
	isSet bool
}

// nestedIn returns the fields that a change has moved, unaltered, from the top of
// the flat side's message into a sub-message of the deep side's.
func nestedIn(deep *peer, deepMessage protoreflect.Message, flat *peer, flatMessage protoreflect.Message) []nesting {
	var found []nesting
	flatSlots := flat.slots(flatMessage.Descriptor())
	for _, holder := range deep.slots(deepMessage.Descriptor()) {
		isSingleMessage := holder.Message() != nil && holder.Cardinality() != protoreflect.Repeated
		if !isSingleMessage || holder.model == nil || holder.model.carries == nil {
			continue
		}
		sub := deepMessage.Get(holder.FieldDescriptor).Message()
		for _, inner := range deep.slots(sub.Descriptor()) {
			isSame := func(s slot) bool { return s.model != nil && s.model.isUnaltered(inner.model) }
			i := slices.IndexFunc(flatSlots, isSame)
			staysAtTop := slices.ContainsFunc(deep.slots(deepMessage.Descriptor()), isSame)
			if i < 0 || staysAtTop || inner.IsExtension() || !slices.Contains(holder.model.carries, inner.model.id) {
				continue
			}
			found = append(found, nesting{stateOf(sub, inner), stateOf(flatMessage, flatSlots[i])})
		}
	}
	return found
}

func stateOf(m protoreflect.Message, s slot) fieldState {
	return fieldState{s.FullName(), m.Has(s.FieldDescriptor)}
}

func (f *field) isUnaltered(other *field) bool {
	return other != nil && f.id == other.id && f.name == other.name && f.typ == other.typ && f.label == other.label
}
