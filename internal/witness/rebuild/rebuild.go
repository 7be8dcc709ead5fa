// Package rebuild turns a wire shape back into descriptors, so that a runtime
// can encode with a contract whose sources are gone.
//
// Everything is spelled in editions, which can say all that a shape can. A
// feature is set only where it differs from the default.
package rebuild

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/jsonenumvalueoptionspb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// These shorten the descriptor types that this package names most.
type (
	fileProto    = descriptorpb.FileDescriptorProto
	messageProto = descriptorpb.DescriptorProto
	fieldProto   = descriptorpb.FieldDescriptorProto
	enumProto    = descriptorpb.EnumDescriptorProto
)

// reference returns a full name as a descriptor refers to it.
func reference(name shape.Name) *string { return new("." + string(name)) }

// extensionRange turns a range into a descriptor's, which leaves out its end.
func extensionRange(r shape.Range) *descriptorpb.DescriptorProto_ExtensionRange {
	return &descriptorpb.DescriptorProto_ExtensionRange{Start: new(r.Low), End: new(r.High + 1)}
}

// message returns m without its nested types, extensions or reservations.
func message(c *shape.Contract, m *shape.Message) *messageProto {
	md := &messageProto{Name: new(m.Name.Short())}
	if m.MessageSet {
		md.Options = &descriptorpb.MessageOptions{MessageSetWireFormat: new(true)}
	}
	for _, r := range m.ExtensionRanges {
		md.ExtensionRange = append(md.ExtensionRange, extensionRange(r))
	}
	// The members of a oneof must stand together.
	fields := slices.DeleteFunc(slices.Clone(m.Fields), func(f shape.Field) bool { return f.IsExtension() })
	slices.SortStableFunc(fields, func(a, b shape.Field) int {
		return cmp.Compare(cmp.Or(a.Oneof, a.Number), cmp.Or(b.Oneof, b.Number))
	})
	for i := range fields {
		f := &fields[i]
		fd := field(c, f)
		if f.Oneof == f.Number {
			md.OneofDecl = append(md.OneofDecl, &descriptorpb.OneofDescriptorProto{Name: new(oneofName(m, f))})
		}
		if f.Oneof != 0 {
			fd.OneofIndex = new(int32(len(md.OneofDecl) - 1))
		}
		if f.Cardinality == shape.Map {
			entry := mapEntry(c, f)
			md.NestedType = append(md.NestedType, entry)
			fd.Type = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum()
			fd.TypeName = reference(m.Name.Append(entry.GetName()))
		}
		md.Field = append(md.Field, fd)
	}
	return md
}

// oneofName makes up a name, since the shape keeps none.
func oneofName(m *shape.Message, first *shape.Field) string {
	name := fmt.Sprint("oneof_", first.Number)
	for slices.ContainsFunc(m.Fields, func(f shape.Field) bool { return f.Name == name }) {
		name += "_"
	}
	return name
}

func mapEntry(c *shape.Contract, f *shape.Field) *messageProto {
	entry := &messageProto{
		Name:    new(shape.DefaultJSONName("_"+f.Name) + "Entry"),
		Options: &descriptorpb.MessageOptions{MapEntry: new(true)},
	}
	for _, part := range []shape.Field{
		{Name: "key", JSONName: "key", Number: 1, Type: shape.Type{Kind: f.Key}},
		{Name: "value", JSONName: "value", Number: 2, Type: f.Type},
	} {
		part.Cardinality = shape.Optional
		part.UncheckedUTF8 = f.UncheckedUTF8
		part.Normalize()
		entry.Field = append(entry.Field, field(c, &part))
	}
	return entry
}

// fieldType takes a type that is known by name alone for a message.
func fieldType(kind shape.Kind) descriptorpb.FieldDescriptorProto_Type {
	if kind == shape.ExternalKind {
		return descriptorpb.FieldDescriptorProto_TYPE_MESSAGE
	}
	number := descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(kind.String())]
	return descriptorpb.FieldDescriptorProto_Type(number)
}

func extension(c *shape.Contract, f *shape.Field, extendee shape.Name) *fieldProto {
	fd := field(c, f)
	fd.Extendee = reference(extendee)
	return fd
}

func field(c *shape.Contract, f *shape.Field) *fieldProto {
	fd := &fieldProto{
		Name:   new(f.FullName("").Short()),
		Number: new(f.Number),
		Label:  descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(),
		Type:   fieldType(f.Type.Kind).Enum(),
	}
	if !f.IsExtension() {
		fd.JsonName = new(f.JSONName)
	}
	if f.Type.Name != "" {
		fd.TypeName = reference(f.Type.Name)
	}
	if !f.Cardinality.Singular() {
		fd.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
	} else if text, ok := defaultValue(c, f); ok {
		fd.DefaultValue = &text
	}
	if features := fieldFeatures(f); proto.Size(features) > 0 {
		fd.Options = &descriptorpb.FieldOptions{Features: features}
	}
	return fd
}

func fieldFeatures(f *shape.Field) *descriptorpb.FeatureSet {
	features := &descriptorpb.FeatureSet{}
	known := f.Type.Kind != shape.ExternalKind
	if f.Cardinality == shape.Implicit && known {
		features.FieldPresence = descriptorpb.FeatureSet_IMPLICIT.Enum()
	} else if f.Cardinality == shape.Required {
		features.FieldPresence = descriptorpb.FeatureSet_LEGACY_REQUIRED.Enum()
	}
	if f.Expanded() {
		features.RepeatedFieldEncoding = descriptorpb.FeatureSet_EXPANDED.Enum()
	}
	if f.Delimited {
		features.MessageEncoding = descriptorpb.FeatureSet_DELIMITED.Enum()
	}
	if f.UncheckedUTF8 {
		features.Utf8Validation = descriptorpb.FeatureSet_NONE.Enum()
	}
	return features
}

func defaultValue(c *shape.Contract, f *shape.Field) (string, bool) {
	switch f.Type.Kind {
	case shape.EnumKind:
		e := c.Enum(f.Type.Name)
		if e == nil || e.Value(f.DefaultNumber()) == nil || f.DefaultNumber() == firstValue(e).Number {
			return "", false
		}
		return e.Value(f.DefaultNumber()).Name, true
	case shape.Bytes:
		var escaped strings.Builder
		for _, b := range []byte(f.Default) {
			fmt.Fprintf(&escaped, `\%03o`, b)
		}
		return escaped.String(), f.Default != ""
	default:
		return f.Default, f.Default != "" && f.Type.Kind != shape.ExternalKind
	}
}

// firstValue is the one to declare first. Open enums and the values of maps
// must start with zero.
func firstValue(e *shape.Enum) *shape.Value {
	if zero := e.Value(0); zero != nil {
		return zero
	}
	return &e.Values[0]
}

// enum returns e without its reservations.
func enum(e *shape.Enum) *enumProto {
	ed := &enumProto{Name: new(e.Name.Short())}
	options := &descriptorpb.EnumOptions{}
	if e.Closed {
		options.Features = &descriptorpb.FeatureSet{EnumType: descriptorpb.FeatureSet_CLOSED.Enum()}
	}
	add := func(v *shape.Value) {
		for _, name := range v.Names() {
			vd := &descriptorpb.EnumValueDescriptorProto{Name: new(name), Number: new(v.Number)}
			if v.JSONName != v.Name {
				vd.Options = &descriptorpb.EnumValueOptions{}
				option := jsonenumvalueoptionspb.JsonEnumValueOptions_builder{String: &v.JSONName}.Build()
				proto.SetExtension(vd.Options, jsonenumvalueoptionspb.E_Json, option)
			}
			ed.Value = append(ed.Value, vd)
		}
		if len(v.Aliases) > 0 {
			options.AllowAlias = new(true)
		}
	}
	first := firstValue(e)
	add(first)
	for i := range e.Values {
		if v := &e.Values[i]; v != first {
			add(v)
		}
	}
	if proto.Size(options) > 0 {
		ed.Options = options
	}
	return ed
}

func method(r *shape.RPC) *descriptorpb.MethodDescriptorProto {
	md := &descriptorpb.MethodDescriptorProto{
		Name:            new(r.Name.Short()),
		InputType:       reference(r.Request.Message),
		OutputType:      reference(r.Response.Message),
		ClientStreaming: new(r.Request.Stream),
		ServerStreaming: new(r.Response.Stream),
	}
	if r.Idempotency != shape.IdempotencyUnknown {
		level := descriptorpb.MethodOptions_IdempotencyLevel(r.Idempotency)
		md.Options = &descriptorpb.MethodOptions{IdempotencyLevel: &level}
	}
	return md
}
