package oracle_test

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/jsonenumvalueoptionspb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

var wellKnownFiles = []protoreflect.FileDescriptor{
	anypb.File_google_protobuf_any_proto,
	durationpb.File_google_protobuf_duration_proto,
	emptypb.File_google_protobuf_empty_proto,
	fieldmaskpb.File_google_protobuf_field_mask_proto,
	structpb.File_google_protobuf_struct_proto,
	timestamppb.File_google_protobuf_timestamp_proto,
	wrapperspb.File_google_protobuf_wrappers_proto,
}

func (s *schema) imports() (paths []string) {
	s.eachType(func(t *typeRef) {
		name := protoreflect.Name(t.wellKnown)
		for _, file := range wellKnownFiles {
			if name != "" && (file.Messages().ByName(name) != nil || file.Enums().ByName(name) != nil) {
				paths = append(paths, file.Path())
			}
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

var editions = map[syntax]descriptorpb.Edition{
	edition2023: descriptorpb.Edition_EDITION_2023,
	edition2024: descriptorpb.Edition_EDITION_2024,
	edition2026: descriptorpb.Edition_EDITION_2026,
}

// descriptor leaves out rpcs and reservations, which no codec looks at.
func (s *schema) descriptor() *descriptorpb.FileDescriptorProto {
	file := &descriptorpb.FileDescriptorProto{
		Name:        new(fileName),
		Package:     &s.pkg,
		Syntax:      new(string(s.syntax)),
		Dependency:  s.imports(),
		MessageType: s.messagesIn(0),
		EnumType:    s.enumsIn(0),
	}
	if s.syntax.isEdition() {
		file.Syntax = new("editions")
		file.Edition = new(editions[s.syntax])
	}
	for _, m := range s.messages {
		for i := range m.fields {
			if m.fields[i].extension {
				fd := s.fieldDescriptor(&m.fields[i])
				fd.Extendee = new(s.typeName(m.ref()))
				file.Extension = append(file.Extension, fd)
			}
		}
	}
	return file
}

func (s *schema) messagesIn(scope identity) (messages []*descriptorpb.DescriptorProto) {
	for _, m := range s.messages {
		if m.parent == scope {
			messages = append(messages, s.messageDescriptor(m))
		}
	}
	return messages
}

func (s *schema) enumsIn(scope identity) (enums []*descriptorpb.EnumDescriptorProto) {
	for _, e := range s.enums {
		if e.parent == scope {
			enums = append(enums, s.enumDescriptor(e))
		}
	}
	return enums
}

func (s *schema) messageDescriptor(m *message) *descriptorpb.DescriptorProto {
	md := &descriptorpb.DescriptorProto{Name: &m.name, NestedType: s.messagesIn(m.id), EnumType: s.enumsIn(m.id)}
	if m.lastExtension != 0 {
		md.ExtensionRange = []*descriptorpb.DescriptorProto_ExtensionRange{
			{Start: new(int32(firstExtension)), End: new(m.lastExtension + 1)},
		}
	}
	join := func(fd *descriptorpb.FieldDescriptorProto, oneof string) {
		if n := len(md.OneofDecl); n == 0 || md.OneofDecl[n-1].GetName() != oneof {
			md.OneofDecl = append(md.OneofDecl, &descriptorpb.OneofDescriptorProto{Name: &oneof})
		}
		fd.OneofIndex = new(int32(len(md.OneofDecl) - 1))
	}
	for _, f := range inPrintOrder(m) {
		if f.extension {
			continue
		}
		fd := s.fieldDescriptor(&f)
		if f.oneof != "" {
			join(fd, f.oneof)
		} else if s.syntax == proto3 && f.label == optional {
			fd.Proto3Optional = new(true)
		}
		if f.label == mapped {
			entry := s.entryDescriptor(&f)
			md.NestedType = append(md.NestedType, entry)
			fd.Type = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum()
			fd.TypeName = new(s.typeName(m.ref()) + "." + entry.GetName())
		}
		md.Field = append(md.Field, fd)
	}
	// Synthetic oneofs must come last.
	for _, fd := range md.Field {
		if fd.GetProto3Optional() {
			join(fd, "_"+fd.GetName())
		}
	}
	return md
}

// inPrintOrder sorts fields as witnesses show them: by number, with each oneof
// at its lowest. The text format follows the declarations, and no codec does.
func inPrintOrder(m *message) []field {
	lowest := func(f field) int32 {
		for _, other := range m.fields {
			if f.oneof != "" && other.oneof == f.oneof {
				f.number = min(f.number, other.number)
			}
		}
		return f.number
	}
	return slices.SortedFunc(slices.Values(m.fields), func(a, b field) int {
		return cmp.Or(cmp.Compare(lowest(a), lowest(b)), cmp.Compare(a.number, b.number))
	})
}

func (s *schema) entryDescriptor(f *field) *descriptorpb.DescriptorProto {
	key := field{member: member{name: "key", number: 1}, typ: typeRef{kind: f.key}}
	value := field{member: member{name: "value", number: 2}, typ: f.typ}
	entry := &descriptorpb.DescriptorProto{
		Name:    new(camelCase("_"+f.name) + "Entry"),
		Options: &descriptorpb.MessageOptions{MapEntry: new(true)},
	}
	for _, part := range []field{key, value} {
		part.label = optional
		part.unchecked = f.unchecked
		entry.Field = append(entry.Field, s.fieldDescriptor(&part))
	}
	return entry
}

func (s *schema) fieldDescriptor(f *field) *descriptorpb.FieldDescriptorProto {
	fd := &descriptorpb.FieldDescriptorProto{
		Name:     &f.name,
		Number:   &f.number,
		JsonName: new(f.jsonKey()),
		Label:    descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(),
		Type:     new(descriptorpb.FieldDescriptorProto_Type(f.typ.kind)),
	}
	if f.label >= repeated {
		fd.Label = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum()
	}
	if f.typ.id != 0 || f.typ.wellKnown != "" {
		fd.TypeName = new(s.typeName(f.typ))
	}
	if text := s.defaultText(f); text != "" {
		fd.DefaultValue = &text
	}
	if s.syntax.isEdition() {
		fd.Options = &descriptorpb.FieldOptions{Features: featureSet(f)}
		return fd
	}
	if f.label == required {
		fd.Label = descriptorpb.FieldDescriptorProto_LABEL_REQUIRED.Enum()
	}
	if f.delimited {
		fd.Type = descriptorpb.FieldDescriptorProto_TYPE_GROUP.Enum()
	}
	if f.packable() {
		fd.Options = &descriptorpb.FieldOptions{Packed: new(!f.expanded)}
	}
	return fd
}

func featureSet(f *field) *descriptorpb.FeatureSet {
	set := &descriptorpb.FeatureSet{}
	if f.label == implicit {
		set.FieldPresence = descriptorpb.FeatureSet_IMPLICIT.Enum()
	}
	if f.label == required {
		set.FieldPresence = descriptorpb.FeatureSet_LEGACY_REQUIRED.Enum()
	}
	if f.expanded {
		set.RepeatedFieldEncoding = descriptorpb.FeatureSet_EXPANDED.Enum()
	}
	if f.unchecked {
		set.Utf8Validation = descriptorpb.FeatureSet_NONE.Enum()
	}
	if f.delimited {
		set.MessageEncoding = descriptorpb.FeatureSet_DELIMITED.Enum()
	}
	return set
}

func (s *schema) enumDescriptor(e *enum) *descriptorpb.EnumDescriptorProto {
	ed := &descriptorpb.EnumDescriptorProto{Name: &e.name}
	ed.Options = &descriptorpb.EnumOptions{AllowAlias: new(e.hasAliases())}
	if e.closed && s.syntax.isEdition() {
		ed.Options.Features = &descriptorpb.FeatureSet{EnumType: descriptorpb.FeatureSet_CLOSED.Enum()}
	}
	for _, v := range e.values {
		for _, name := range v.names() {
			vd := &descriptorpb.EnumValueDescriptorProto{Name: &name, Number: &v.number}
			if v.jsonName != "" {
				vd.Options = &descriptorpb.EnumValueOptions{}
				option := jsonenumvalueoptionspb.JsonEnumValueOptions_builder{String: &v.jsonName}.Build()
				proto.SetExtension(vd.Options, jsonenumvalueoptionspb.E_Json, option)
			}
			ed.Value = append(ed.Value, vd)
		}
	}
	return ed
}
