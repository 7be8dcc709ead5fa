package parse_test

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// compareWithRuntime compares our feature resolution with protobuf-go's, since
// the path from descriptors shares that code with the path from text.
func compareWithRuntime(t *testing.T, ours *shape.Contract, set *descriptorpb.FileDescriptorSet) {
	t.Helper()
	registry := register(t, set)
	for _, e := range ours.Enums {
		d, err := registry.FindDescriptorByName(protoreflect.FullName(e.Name))
		if err == nil && d.(protoreflect.EnumDescriptor).IsClosed() != e.Closed {
			t.Errorf("%s: closed is %v", e.Name, e.Closed)
		}
	}
	for _, m := range ours.Messages {
		for i := range m.Fields {
			f := &m.Fields[i]
			d, err := registry.FindDescriptorByName(protoreflect.FullName(f.FullName(m.Name)))
			if err != nil {
				continue // The runtime refused its file.
			}
			got := ourFacts(f)
			want := runtimeFacts(d.(protoreflect.FieldDescriptor), f)
			if got != want {
				t.Errorf("%s: we have %+v, the runtime has %+v", d.FullName(), got, want)
			}
		}
	}
}

// register leaves out what protobuf-go refuses: the files with message sets, and
// those that import them.
func register(t *testing.T, set *descriptorpb.FileDescriptorSet) *protoregistry.Files {
	t.Helper()
	registry := &protoregistry.Files{}
	refused := map[string]bool{}
	isRefused := func(path string) bool { return refused[path] }
	for _, fd := range set.GetFile() {
		file, err := protodesc.NewFile(fd, registry)
		if err == nil {
			err = registry.RegisterFile(file)
		}
		if err == nil {
			continue
		}
		refused[fd.GetName()] = true
		hasMessageSet := slices.ContainsFunc(fd.GetMessageType(), holdsMessageSet)
		if !hasMessageSet && !slices.ContainsFunc(fd.GetDependency(), isRefused) {
			t.Errorf("%s: %v", fd.GetName(), err)
		}
	}
	return registry
}

func holdsMessageSet(md *descriptorpb.DescriptorProto) bool {
	return md.GetOptions().GetMessageSetWireFormat() || slices.ContainsFunc(md.GetNestedType(), holdsMessageSet)
}

// fieldFacts is what both we and the runtime say about a field.
type fieldFacts struct {
	number                          int32
	typeName, jsonName, defaultText string
	presence, required, list, isMap bool
	packed, delimited, checksUTF8   bool
	inOneof                         bool
}

func ourFacts(f *shape.Field) fieldFacts {
	return fieldFacts{
		number:      f.Number,
		typeName:    f.Type.String(),
		jsonName:    f.JSONName,
		defaultText: f.Default,
		presence:    f.Cardinality == shape.Optional || f.Cardinality == shape.Required,
		required:    f.Cardinality == shape.Required,
		list:        f.Cardinality == shape.Repeated,
		isMap:       f.Cardinality == shape.Map,
		packed:      f.Packed,
		delimited:   f.Delimited,
		checksUTF8:  f.Type.Kind == shape.String && !f.UncheckedUTF8,
		inOneof:     f.Oneof != 0,
	}
}

func runtimeFacts(d protoreflect.FieldDescriptor, ours *shape.Field) fieldFacts {
	value := d
	if d.IsMap() {
		value = d.MapValue()
	}
	return fieldFacts{
		number:      int32(d.Number()),
		typeName:    runtimeTypeName(value),
		jsonName:    d.JSONName(),
		defaultText: runtimeDefault(d),
		presence:    d.HasPresence(),
		required:    d.Cardinality() == protoreflect.Required,
		list:        d.IsList(),
		isMap:       d.IsMap(),
		packed:      d.IsPacked(),
		delimited:   d.Kind() == protoreflect.GroupKind,
		checksUTF8:  value.Kind() == protoreflect.StringKind && runtimeChecksUTF8(value, ours),
		inOneof:     d.ContainingOneof() != nil && d.ContainingOneof().Fields().Len() > 1,
	}
}

func runtimeTypeName(d protoreflect.FieldDescriptor) string {
	switch {
	case d.Message() != nil:
		return string(d.Message().FullName())
	case d.Enum() != nil:
		return string(d.Enum().FullName())
	}
	return d.Kind().String()
}

func runtimeDefault(d protoreflect.FieldDescriptor) string {
	var text string
	switch {
	case d.Enum() != nil && d.Cardinality() != protoreflect.Repeated:
		text, _ = shape.CanonicalDefault(shape.EnumKind, fmt.Sprint(d.Default().Enum()))
	case d.HasDefault() && d.Kind() == protoreflect.BytesKind:
		text = string(d.Default().Bytes())
	case d.HasDefault():
		kind, _ := shape.ScalarKind(d.Kind().String())
		text, _ = shape.CanonicalDefault(kind, fmt.Sprint(d.Default().Interface()))
	}
	return text
}

func runtimeChecksUTF8(d protoreflect.FieldDescriptor, ours *shape.Field) bool {
	if d.Syntax() != protoreflect.Editions {
		return d.Syntax() == protoreflect.Proto3
	}
	if feature, ok := d.(interface{ EnforceUTF8() bool }); ok {
		return feature.EnforceUTF8()
	}
	return !ours.UncheckedUTF8 // protobuf-go does not resolve this feature for extensions.
}
