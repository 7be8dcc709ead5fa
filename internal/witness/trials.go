package witness

import (
	"math"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// trial is what a writer puts in the subject: no value, one, or a list.
type trial struct{ values []protoreflect.Value }

// trials lists what is worth sending, most ordinary first.
func trials(g goal, writer, reader peer) []trial {
	var list []trial
	add := func(values ...protoreflect.Value) { list = append(list, trial{values}) }
	if g == messageSurvives {
		for _, v := range messageSamples(writer.schema.Message(writer.root)) {
			add(v)
		}
		return list
	}
	fd := writer.field(writer.holder(), writer.subject())
	if fd == nil {
		return []trial{{}}
	}
	mayBeUnset := fd.HasPresence() && fd.Cardinality() != protoreflect.Required && !fd.ContainingMessage().IsMapEntry()

	if g == enumValueSurvives || g == enumValueStaysAway {
		if writer.value != nil {
			add(protoreflect.ValueOfEnum(protoreflect.EnumNumber(writer.value.Number)))
			if mayBeUnset && g == enumValueSurvives && writer.subject().DefaultNumber() == writer.value.Number {
				add()
			}
		}
		return list
	}

	values := samples(fd)
	add(values[0])
	if g != fieldSurvives {
		return list
	}
	if other := reader.subject(); other != nil {
		singular := fd.Cardinality() != protoreflect.Repeated
		if mayBeUnset || !singular && other.Cardinality == shape.Required {
			add()
		} else if singular && !fd.HasPresence() {
			add(fd.Default())
		}
	}
	if fd.Cardinality() == protoreflect.Repeated {
		// An empty message would make two elements look like one.
		pair := values[min(len(values)-1, 1):]
		if fd.Message() == nil || fd.IsMap() {
			pair = values
		}
		add(pair[0], pair[min(len(pair)-1, 1)])
		add(pair[0], pair[0])
	}
	for _, v := range values[1:] {
		add(v)
	}
	return list
}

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

func valuesOf[T bool | int32 | int64 | uint32 | uint64 | float32 | float64 | string | []byte](values ...T) []protoreflect.Value {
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
	if numbers = slices.Compact(numbers); numbers[0] == 0 { // Aliases repeat a number.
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
	fields, name := md.Fields(), shape.Name(md.FullName())
	_, isWrapper := shape.Wrapped(name)
	switch {
	case md.IsMapEntry():
		add(fields.Get(0), samples(fields.Get(0))...)
		add(fields.Get(1), samples(fields.Get(1))[1:]...)
	case name == shape.JSONValue:
		add(fields.ByName("string_value"), protoreflect.ValueOfString("a"))
		add(fields.ByName("number_value"), protoreflect.ValueOfFloat64(1.5))
		add(fields.ByName("bool_value"), protoreflect.ValueOfBool(true))
	case isWrapper, name == shape.Timestamp, name == shape.Duration, name == shape.FieldMask, name == shape.Struct, name == shape.ListValue:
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

// elements returns what a field holds, with a map as its entries in key order.
func elements(m protoreflect.Message, fd protoreflect.FieldDescriptor) []protoreflect.Value {
	var values []protoreflect.Value
	switch {
	case !m.Has(fd):
	case fd.IsMap():
		for key, value := range m.Get(fd).Map().Range {
			entry := dynamicpb.NewMessage(fd.Message())
			entry.Set(fd.MapKey(), key.Value())
			entry.Set(fd.MapValue(), value)
			values = append(values, protoreflect.ValueOfMessage(entry))
		}
		slices.SortFunc(values, func(a, b protoreflect.Value) int {
			return slices.Compare([]byte(a.Message().Get(fd.MapKey()).String()), []byte(b.Message().Get(fd.MapKey()).String()))
		})
	case fd.IsList():
		for i := range m.Get(fd).List().Len() {
			values = append(values, m.Get(fd).List().Get(i))
		}
	default:
		values = append(values, m.Get(fd))
	}
	return values
}

func setElements(m protoreflect.Message, fd protoreflect.FieldDescriptor, values ...protoreflect.Value) {
	for _, v := range values {
		switch {
		case fd.IsMap():
			entry, value := v.Message(), v.Message().Get(fd.MapValue())
			if fd.MapValue().Message() != nil && !entry.Has(fd.MapValue()) {
				value = samples(fd.MapValue())[0]
			}
			m.Mutable(fd).Map().Set(entry.Get(fd.MapKey()).MapKey(), value)
		case fd.IsList():
			m.Mutable(fd).List().Append(v)
		default:
			m.Set(fd, v)
		}
	}
}

// eachMessage visits m and then the messages in it, up to a number that a
// cycle of required fields cannot pass.
func eachMessage(m protoreflect.Message, visit func(protoreflect.Message)) {
	const most = 1000
	queue := []protoreflect.Message{m}
	for i := 0; i < len(queue) && i < most; i++ {
		visit(queue[i])
		for fd := range queue[i].Range {
			if fd.Message() != nil {
				for _, v := range elements(queue[i], fd) {
					queue = append(queue, v.Message())
				}
			}
		}
	}
}

func fillRequired(m protoreflect.Message) {
	eachMessage(m, func(m protoreflect.Message) {
		required := m.Descriptor().RequiredNumbers()
		for i := range required.Len() {
			if fd := m.Descriptor().Fields().ByNumber(required.Get(i)); !m.Has(fd) {
				m.Set(fd, samples(fd)[0])
			}
		}
	})
}
