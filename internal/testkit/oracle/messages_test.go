package oracle_test

import (
	"math"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// unlisted is a number that no generated enum lists.
const unlisted = 9999

// composer makes random messages that their own schema allows.
type composer struct {
	dice
	*peer
	// anyText lets a string that is not checked hold what JSON cannot.
	anyText bool
}

// compose sets only required fields once depth has run out.
func (c composer) compose(md protoreflect.MessageDescriptor, depth int) protoreflect.Message {
	m := dynamicpb.NewMessage(md)
	if sample := c.constrained(md.FullName()); sample != nil {
		proto.Merge(m, sample)
		return m
	}
	slots := c.slots(md)
	// In random order, since the last member of a oneof wins.
	for _, i := range c.Perm(len(slots)) {
		s := slots[i]
		if s.Cardinality() != protoreflect.Required && (depth <= 0 || c.oneIn(3)) {
			continue
		}
		unchecked := c.anyText && s.model != nil && s.model.unchecked
		switch {
		case s.IsMap():
			for range 1 + c.IntN(2) {
				key := c.element(s.MapKey(), unchecked, depth).MapKey()
				m.Mutable(s.FieldDescriptor).Map().Set(key, c.element(s.MapValue(), unchecked, depth))
			}
		case s.IsList():
			for range 1 + c.IntN(2) {
				m.Mutable(s.FieldDescriptor).List().Append(c.element(s, unchecked, depth))
			}
		default:
			m.Set(s.FieldDescriptor, c.element(s, unchecked, depth))
		}
	}
	return m
}

// constrained returns a sample of a well-known type whose fields cannot be set
// freely, or nil for any other type.
func (c composer) constrained(name protoreflect.FullName) proto.Message {
	anyJSON := func() any {
		return pick[any](c.dice, nil, true, 0, 1.5, "", "a", []any{1, "b"}, map[string]any{"id": 1})
	}
	switch name {
	case "google.protobuf.Any":
		return pick(c.dice, &anypb.Any{}, must(anypb.New(durationpb.New(time.Second))))
	case "google.protobuf.Duration":
		return durationpb.New(pick(c.dice, 0, time.Second, -1500*time.Millisecond))
	case "google.protobuf.Timestamp":
		return timestamppb.New(time.Unix(pick[int64](c.dice, 0, 1, -1, 1<<33), pick[int64](c.dice, 0, 5)))
	case "google.protobuf.FieldMask":
		return &fieldmaskpb.FieldMask{Paths: []string{"id", "unit_price"}[:c.IntN(3)]}
	case "google.protobuf.Value":
		return must(structpb.NewValue(anyJSON()))
	case "google.protobuf.ListValue":
		return must(structpb.NewList([]any{anyJSON(), anyJSON()}[:c.IntN(3)]))
	case "google.protobuf.Struct":
		return must(structpb.NewStruct(pick(c.dice, nil, map[string]any{"name": anyJSON()})))
	}
	return nil
}

// element favours zero and the ends of each range.
func (c composer) element(fd protoreflect.FieldDescriptor, unchecked bool, depth int) protoreflect.Value {
	switch fd.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(c.oneIn(2))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(pick[int32](c.dice, 0, 1, -1, math.MaxInt32, math.MinInt32))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(pick[uint32](c.dice, 0, 1, 2, math.MaxUint32))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(pick[int64](c.dice, 0, 1, -1, math.MaxInt64, math.MinInt64))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(pick[uint64](c.dice, 0, 1, 1<<32, math.MaxUint64))
	case protoreflect.FloatKind:
		infinity, nan := float32(math.Inf(1)), float32(math.NaN())
		return protoreflect.ValueOf(pick(c.dice, 0, 1, -0.1, math.MaxFloat32, infinity, nan))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(pick(c.dice, 0, 1, -0.123456789012, math.MaxFloat64, math.Inf(-1), math.NaN()))
	case protoreflect.StringKind:
		if unchecked && c.oneIn(3) {
			return protoreflect.ValueOf("caf\xe9")
		}
		return protoreflect.ValueOf(pick(c.dice, "", "a", "12", "café"))
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(pick(c.dice, "", "a", "\x08\x01", "\xff\xfe")))
	case protoreflect.EnumKind:
		ed := fd.Enum()
		if !ed.IsClosed() && c.enumModels[ed.FullName()] != nil && c.oneIn(5) {
			return protoreflect.ValueOfEnum(pick[protoreflect.EnumNumber](c.dice, unlisted, -unlisted))
		}
		return protoreflect.ValueOfEnum(ed.Values().Get(c.IntN(ed.Values().Len())).Number())
	default:
		if c.messageModels[fd.Message().FullName()] != nil {
			depth--
		}
		return protoreflect.ValueOfMessage(c.compose(fd.Message(), depth))
	}
}
