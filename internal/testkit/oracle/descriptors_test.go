package oracle_test

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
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
	anypb.File_google_protobuf_any_proto, durationpb.File_google_protobuf_duration_proto, emptypb.File_google_protobuf_empty_proto,
	fieldmaskpb.File_google_protobuf_field_mask_proto, structpb.File_google_protobuf_struct_proto,
	timestamppb.File_google_protobuf_timestamp_proto, wrapperspb.File_google_protobuf_wrappers_proto,
}

func (s *schema) imports() (paths []string) {
	s.eachType(func(t *typeRef) {
		for _, file := range wellKnownFiles {
			if name := protoreflect.Name(t.wellKnown); name != "" && (file.Messages().ByName(name) != nil || file.Enums().ByName(name) != nil) {
				paths = append(paths, file.Path())
			}
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// peer is a schema as the runtime has it. Its descriptors come straight from
// the model, so a fault in our parser cannot reach both the rules and the judge.
type peer struct {
	*schema
	files *protoregistry.Files
	types *dynamicpb.Types
	// The models of the schema's own types, by full name.
	messageModels map[protoreflect.FullName]*message
	enumModels    map[protoreflect.FullName]*enum
}

func newPeer(s *schema) (*peer, error) {
	p := &peer{
		schema: s, files: &protoregistry.Files{},
		messageModels: map[protoreflect.FullName]*message{}, enumModels: map[protoreflect.FullName]*enum{},
	}
	for _, m := range s.messages {
		p.messageModels[protoreflect.FullName(s.fullName(&m.declaration))] = m
	}
	for _, e := range s.enums {
		p.enumModels[protoreflect.FullName(s.fullName(&e.declaration))] = e
	}
	file, err := protodesc.NewFile(s.descriptor(), protoregistry.GlobalFiles)
	if err != nil {
		return nil, err
	}
	for _, file := range append(slices.Clip(wellKnownFiles), file) {
		if err := p.files.RegisterFile(file); err != nil {
			return nil, err
		}
	}
	p.types = dynamicpb.NewTypes(p.files)
	return p, nil
}

// must is for calls that fail only if the test itself is wrong.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (p *peer) descriptorOf(t typeRef) protoreflect.MessageDescriptor {
	return must(p.files.FindDescriptorByName(protoreflect.FullName(p.typeName(t)[1:]))).(protoreflect.MessageDescriptor)
}

// slot is a field at run time. Its model is nil in map entries and well-known types.
type slot struct {
	protoreflect.FieldDescriptor
	model *field
}

// slots returns a message's fields and extensions.
func (p *peer) slots(md protoreflect.MessageDescriptor) []slot {
	var slots []slot
	m := p.messageModels[md.FullName()]
	if m == nil {
		for i := range md.Fields().Len() {
			slots = append(slots, slot{md.Fields().Get(i), nil})
		}
		return slots
	}
	for i := range m.fields {
		f := &m.fields[i]
		fd := md.Fields().ByNumber(protoreflect.FieldNumber(f.number))
		if f.extension {
			fd = must(p.types.FindExtensionByNumber(md.FullName(), protoreflect.FieldNumber(f.number))).TypeDescriptor()
		}
		slots = append(slots, slot{fd, f})
	}
	return slots
}

var editions = map[syntax]descriptorpb.Edition{
	edition2023: descriptorpb.Edition_EDITION_2023, edition2024: descriptorpb.Edition_EDITION_2024, edition2026: descriptorpb.Edition_EDITION_2026,
}

// descriptor leaves out rpcs and reservations, which no codec looks at.
func (s *schema) descriptor() *descriptorpb.FileDescriptorProto {
	file := &descriptorpb.FileDescriptorProto{Name: new(fileName), Package: &s.pkg, Syntax: new(string(s.syntax)), Dependency: s.imports()}
	if s.syntax.isEdition() {
		file.Syntax, file.Edition = new("editions"), new(editions[s.syntax])
	}
	file.MessageType, file.EnumType = s.typeDescriptors(0)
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

func (s *schema) typeDescriptors(scope identity) (messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto) {
	for _, m := range s.messages {
		if m.parent == scope {
			messages = append(messages, s.messageDescriptor(m))
		}
	}
	for _, e := range s.enums {
		if e.parent == scope {
			enums = append(enums, s.enumDescriptor(e))
		}
	}
	return messages, enums
}

func (s *schema) messageDescriptor(m *message) *descriptorpb.DescriptorProto {
	md := &descriptorpb.DescriptorProto{Name: &m.name}
	md.NestedType, md.EnumType = s.typeDescriptors(m.id)
	if m.lastExtension != 0 {
		md.ExtensionRange = []*descriptorpb.DescriptorProto_ExtensionRange{{Start: new(int32(firstExtension)), End: new(m.lastExtension + 1)}}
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
			fd.Type, fd.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new(s.typeName(m.ref())+"."+entry.GetName())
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
	return &descriptorpb.DescriptorProto{
		Name: new(camelCase("_"+f.name) + "Entry"), Options: &descriptorpb.MessageOptions{MapEntry: new(true)},
		Field: []*descriptorpb.FieldDescriptorProto{
			s.fieldDescriptor(&field{member: member{name: "key", number: 1}, label: optional, typ: typeRef{kind: f.key}, unchecked: f.unchecked}),
			s.fieldDescriptor(&field{member: member{name: "value", number: 2}, label: optional, typ: f.typ, unchecked: f.unchecked}),
		},
	}
}

func (s *schema) fieldDescriptor(f *field) *descriptorpb.FieldDescriptorProto {
	fd := &descriptorpb.FieldDescriptorProto{
		Name: &f.name, Number: &f.number, JsonName: new(f.jsonKey()),
		Label: descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(), Type: new(descriptorpb.FieldDescriptorProto_Type(f.typ.kind)),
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
	ed := &descriptorpb.EnumDescriptorProto{Name: &e.name, Options: &descriptorpb.EnumOptions{AllowAlias: new(e.hasAliases())}}
	if e.closed && s.syntax.isEdition() {
		ed.Options.Features = &descriptorpb.FeatureSet{EnumType: descriptorpb.FeatureSet_CLOSED.Enum()}
	}
	for _, v := range e.values {
		for _, name := range v.names() {
			vd := &descriptorpb.EnumValueDescriptorProto{Name: &name, Number: &v.number}
			if v.jsonName != "" {
				vd.Options = &descriptorpb.EnumValueOptions{}
				proto.SetExtension(vd.Options, jsonenumvalueoptionspb.E_Json, jsonenumvalueoptionspb.JsonEnumValueOptions_builder{String: &v.jsonName}.Build())
			}
			ed.Value = append(ed.Value, vd)
		}
	}
	return ed
}
