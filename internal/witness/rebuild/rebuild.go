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

// message returns m without its nested types, extensions or reservations.
func message(c *shape.Contract, m *shape.Message) *descriptorpb.DescriptorProto {
	md := &descriptorpb.DescriptorProto{Name: new(m.Name.Short())}
	if m.MessageSet {
		md.Options = &descriptorpb.MessageOptions{MessageSetWireFormat: new(true)}
	}
	for _, r := range m.ExtensionRanges {
		md.ExtensionRange = append(md.ExtensionRange, &descriptorpb.DescriptorProto_ExtensionRange{Start: new(r.Low), End: new(r.High + 1)})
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
			fd.Type, fd.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new("."+string(m.Name.Append(entry.GetName())))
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

func mapEntry(c *shape.Contract, f *shape.Field) *descriptorpb.DescriptorProto {
	entry := &descriptorpb.DescriptorProto{
		Name:    new(shape.DefaultJSONName("_"+f.Name) + "Entry"),
		Options: &descriptorpb.MessageOptions{MapEntry: new(true)},
	}
	for i, t := range []shape.Type{{Kind: f.Key}, f.Type} {
		name := []string{"key", "value"}[i]
		part := shape.Field{Name: name, JSONName: name, Number: int32(i + 1), Type: t, Cardinality: shape.Optional, UncheckedUTF8: f.UncheckedUTF8}
		part.Normalize()
		entry.Field = append(entry.Field, field(c, &part))
	}
	return entry
}

// field takes a type that is known by name alone for a message.
func field(c *shape.Contract, f *shape.Field) *descriptorpb.FieldDescriptorProto {
	fd := &descriptorpb.FieldDescriptorProto{
		Name: new(f.FullName("").Short()), Number: new(f.Number),
		Label: descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(), Type: descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(),
	}
	if !f.IsExtension() {
		fd.JsonName = new(f.JSONName)
	}
	if f.Type.Kind != shape.ExternalKind {
		fd.Type = descriptorpb.FieldDescriptorProto_Type(descriptorpb.FieldDescriptorProto_Type_value["TYPE_"+strings.ToUpper(f.Type.Kind.String())]).Enum()
	}
	if f.Type.Name != "" {
		fd.TypeName = new("." + string(f.Type.Name))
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
func enum(e *shape.Enum) *descriptorpb.EnumDescriptorProto {
	ed := &descriptorpb.EnumDescriptorProto{Name: new(e.Name.Short())}
	options := &descriptorpb.EnumOptions{}
	if e.Closed {
		options.Features = &descriptorpb.FeatureSet{EnumType: descriptorpb.FeatureSet_CLOSED.Enum()}
	}
	add := func(v *shape.Value) {
		for _, name := range v.Names() {
			vd := &descriptorpb.EnumValueDescriptorProto{Name: new(name), Number: new(v.Number)}
			if v.JSONName != v.Name {
				vd.Options = &descriptorpb.EnumValueOptions{}
				proto.SetExtension(vd.Options, jsonenumvalueoptionspb.E_Json, jsonenumvalueoptionspb.JsonEnumValueOptions_builder{String: &v.JSONName}.Build())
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
