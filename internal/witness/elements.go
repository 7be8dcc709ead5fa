package witness

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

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
		key := func(entry protoreflect.Value) string { return entry.Message().Get(fd.MapKey()).String() }
		slices.SortFunc(values, func(a, b protoreflect.Value) int { return strings.Compare(key(a), key(b)) })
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
			entry := v.Message()
			value := entry.Get(fd.MapValue())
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

// eachMessage visits m and then the messages in it. It stops at a limit, because
// filling a cycle of required fields would never end.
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
