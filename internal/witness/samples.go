package witness

import (
	"math"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// samples returns elements for a field, from ordinary to extreme.
func samples(fd protoreflect.FieldDescriptor) []protoreflect.Value {
	switch fd.Kind() {
	case protoreflect.BoolKind:
		return valuesOf(true, false)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return valuesOf[int32](1, 2, -1, 1<<24+1)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return valuesOf[uint32](1, 2, 1<<31, 1<<24+1)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return valuesOf[int64](1, 2, -1, 1<<32+1, 1<<53+1)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return valuesOf[uint64](1, 2, 1<<32+1, 1<<53+1, 1<<63)
	case protoreflect.FloatKind:
		return valuesOf[float32](1, 1.5)
	case protoreflect.DoubleKind:
		return valuesOf(1, 1.5, 0.123456789)
	case protoreflect.StringKind:
		return valuesOf("a", "b", "a_b", "\xff") // A writer that checks UTF-8 refuses the last.
	case protoreflect.BytesKind:
		return valuesOf([]byte("a"), []byte("b"), []byte{0xff})
	case protoreflect.EnumKind:
		return enumSamples(fd.Enum())
	default:
		return messageSamples(fd.Message())
	}
}

type scalar interface {
	bool | int32 | int64 | uint32 | uint64 | float32 | float64 | string | []byte
}

func valuesOf[T scalar](values ...T) []protoreflect.Value {
	list := make([]protoreflect.Value, len(values))
	for i, v := range values {
		list[i] = protoreflect.ValueOf(v)
	}
	return list
}

// enumSamples puts zero after the other values, since it may not be sent.
func enumSamples(ed protoreflect.EnumDescriptor) []protoreflect.Value {
	const most = 8
	var numbers []protoreflect.EnumNumber
	for i := range min(ed.Values().Len(), most) {
		numbers = append(numbers, ed.Values().Get(i).Number())
	}
	numbers = slices.Compact(numbers) // Aliases repeat a number.
	if numbers[0] == 0 {
		numbers = append(numbers[1:], 0)
	}
	if !ed.IsClosed() && ed.FullName() != protoreflect.FullName(shape.NullValue) {
		for _, unlisted := range []protoreflect.EnumNumber{99, -1, math.MaxInt32} {
			if ed.Values().ByNumber(unlisted) == nil {
				numbers = append(numbers, unlisted)
			}
		}
	}
	list := make([]protoreflect.Value, len(numbers))
	for i, n := range numbers {
		list[i] = protoreflect.ValueOfEnum(n)
	}
	return list
}

// messageSamples go one level down, and no further but for well-known types:
// what differs inside a message has a finding or a plan of its own.
func messageSamples(md protoreflect.MessageDescriptor) []protoreflect.Value {
	var list []protoreflect.Value
	add := func(fd protoreflect.FieldDescriptor, values ...protoreflect.Value) {
		for _, v := range values {
			m := dynamicpb.NewMessage(md)
			if md.IsMapEntry() {
				for i := range 2 {
					m.Set(md.Fields().Get(i), samples(md.Fields().Get(i))[0])
				}
			}
			setElements(m, fd, v)
			list = append(list, protoreflect.ValueOfMessage(m))
		}
	}
	fields := md.Fields()
	name := shape.Name(md.FullName())
	switch {
	case md.IsMapEntry():
		add(fields.Get(0), samples(fields.Get(0))...)
		add(fields.Get(1), samples(fields.Get(1))[1:]...)
	case name == shape.JSONValue:
		add(fields.ByName("string_value"), protoreflect.ValueOfString("a"))
		add(fields.ByName("number_value"), protoreflect.ValueOfFloat64(1.5))
		add(fields.ByName("bool_value"), protoreflect.ValueOfBool(true))
	case isShownByFirstField(name):
		add(fields.Get(0), samples(fields.Get(0))...)
	default:
		list = append(list, protoreflect.ValueOfMessage(dynamicpb.NewMessage(md)))
		for i := 0; i < fields.Len() && len(list) == 1 && name != shape.Any; i++ {
			if fd := fields.Get(i); fd.Message() == nil {
				values := samples(fd)
				add(fd, values[:min(2, len(values))]...)
			}
		}
	}
	return list
}

// isShownByFirstField reports whether a well-known type needs only its first field for a sample.
func isShownByFirstField(name shape.Name) bool {
	switch name {
	case shape.Timestamp, shape.Duration, shape.FieldMask, shape.Struct, shape.ListValue:
		return true
	default:
		_, isWrapper := shape.Wrapped(name)
		return isWrapper
	}
}
