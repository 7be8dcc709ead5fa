package parse

import (
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/jsonenumvalueoptionspb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Descriptor reduces one compiled file. Its options must have been unmarshalled
// with the global registry, so that known extensions are not left as bytes.
func Descriptor(fd *descriptorpb.FileDescriptorProto) (*File, error) {
	r := &descriptorReader{file: &File{Path: fd.GetName(), Package: shape.Name(fd.GetPackage())}}
	r.pos.File = fd.GetName()
	syntax := fd.GetSyntax()
	switch syntax {
	case "":
		syntax = "proto2"
	case "editions":
		syntax = strings.TrimPrefix(fd.GetEdition().String(), "EDITION_")
	}
	edition, known := editions[syntax]
	if !known {
		return nil, shape.Errorf(r.pos, "syntax or edition %q is newer than wirefreeze reads: upgrade wirefreeze", syntax)
	}
	if fd.GetPackage() != "" && !protoreflect.FullName(fd.GetPackage()).IsValid() {
		r.fail("%q is not a valid package name", fd.GetPackage())
	}
	if len(fd.GetPackage()) > shape.MaxNameLength {
		return nil, shape.Errorf(r.pos, "%v", shape.ErrLongName)
	}
	r.editions = edition >= descriptorpb.Edition_EDITION_2023
	for _, path := range fd.GetDependency() {
		r.file.Imports = append(r.file.Imports, Import{Path: path, Pos: r.pos})
	}
	for _, index := range fd.GetPublicDependency() {
		if index >= 0 && int(index) < len(r.file.Imports) {
			r.file.Imports[index].Public = true
		}
	}
	root := scope{r.file.Package, defaultFeatures(edition).with(fd.GetOptions().GetFeatures())}
	r.readMembers(root, fd.GetMessageType(), fd.GetEnumType(), fd.GetExtension())
	for _, service := range fd.GetService() {
		r.readService(service)
	}
	if r.err != nil {
		return nil, r.err
	}
	if err := r.file.validate(); err != nil {
		return nil, err
	}
	return r.file, nil
}

type descriptorReader struct {
	file     *File
	pos      shape.Pos
	editions bool
	err      error
}

func (r *descriptorReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = shape.Errorf(r.pos, format, args...)
	}
}

// name and ref check what a parser would: names go into frozen text unquoted.
func (r *descriptorReader) name(name string) string {
	if !protoreflect.Name(name).IsValid() {
		r.fail("%.60q is not a valid name", name)
	}
	return name
}

// declare returns the full name of something that holds others.
func (r *descriptorReader) declare(outer shape.Name, short string) shape.Name {
	name := outer.Append(r.name(short))
	if len(name) > shape.MaxNameLength {
		r.fail("%v", shape.ErrLongName)
		return "_"
	}
	return name
}

func (r *descriptorReader) ref(name string) shape.Name {
	if !protoreflect.FullName(strings.TrimPrefix(name, ".")).IsValid() {
		r.fail("%.60q is not a valid type name", name)
	}
	return shape.Name(name)
}

func (r *descriptorReader) span(low, high int32) shape.Range {
	if high < low {
		r.fail("the range %d to %d ends before it starts", low, high)
	}
	return shape.Range{Low: low, High: high}
}

func (r *descriptorReader) readMembers(in scope, messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto, extensions []*descriptorpb.FieldDescriptorProto) {
	for _, md := range messages {
		if !md.GetOptions().GetMapEntry() {
			r.readMessage(in, md)
		}
	}
	for _, ed := range enums {
		r.readEnum(in, ed)
	}
	for _, fd := range extensions {
		r.file.Extensions = append(r.file.Extensions, Extension{r.ref(fd.GetExtendee()), r.readField(in, fd, nil)})
	}
}

func (r *descriptorReader) readMessage(outer scope, md *descriptorpb.DescriptorProto) {
	m := &shape.Message{
		Name: r.declare(outer.name, md.GetName()), Package: r.file.Package,
		MessageSet: md.GetOptions().GetMessageSetWireFormat(), Pos: r.pos, Editions: r.editions,
	}
	r.file.Messages = append(r.file.Messages, m)
	in := scope{m.Name, outer.features.with(md.GetOptions().GetFeatures())}

	entries := map[string]*descriptorpb.DescriptorProto{}
	for _, nested := range md.GetNestedType() {
		if nested.GetOptions().GetMapEntry() && len(nested.GetField()) == 2 {
			entries["."+string(m.Name.Append(nested.GetName()))] = nested
		}
	}
	for _, fd := range md.GetField() {
		m.Fields = append(m.Fields, r.readField(in, fd, entries[fd.GetTypeName()]))
	}
	var reserved []shape.Range
	for _, span := range md.GetReservedRange() {
		reserved = append(reserved, r.span(span.GetStart(), span.GetEnd()-1))
	}
	for _, span := range md.GetExtensionRange() {
		m.ExtensionRanges = append(m.ExtensionRanges, r.span(span.GetStart(), span.GetEnd()-1))
	}
	m.Reserved = shape.NewReserved(reserved, md.GetReservedName())
	m.ExtensionRanges = shape.NewRanges(m.ExtensionRanges...)
	m.SortFields()
	r.readMembers(in, md.GetNestedType(), md.GetEnumType(), md.GetExtension())
}

func (r *descriptorReader) readField(in scope, fd *descriptorpb.FieldDescriptorProto, mapEntry *descriptorpb.DescriptorProto) shape.Field {
	f := shape.Field{Name: r.name(fd.GetName()), JSONName: fd.GetJsonName(), Number: fd.GetNumber(), Type: r.typeOf(fd), Pos: r.pos}
	if fd.JsonName == nil {
		f.JSONName = shape.DefaultJSONName(f.Name)
	}
	if fd.Extendee != nil {
		f.Name, f.Package = shape.ExtensionName(in.name.Append(f.Name)), r.file.Package
		f.JSONName = f.Name
	} else if fd.OneofIndex != nil {
		f.Oneof = fd.GetOneofIndex() + 1
	}
	switch {
	case mapEntry != nil:
		f.Cardinality, f.Key, f.Type = shape.Map, r.typeOf(mapEntry.GetField()[0]).Kind, r.typeOf(mapEntry.GetField()[1])
	case fd.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED:
		f.Cardinality = shape.Repeated
	case fd.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED:
		f.Cardinality = shape.Required
	}
	fs := in.features.with(fd.GetOptions().GetFeatures())
	if options := fd.GetOptions(); options != nil && options.Packed != nil {
		fs.packed = options.GetPacked()
	}
	fs.delimited = fs.delimited || fd.GetType() == descriptorpb.FieldDescriptorProto_TYPE_GROUP
	fs.applyTo(&f)
	if f.Cardinality.Singular() {
		f.Default = r.defaultValue(&f, fd.GetDefaultValue())
	}
	return f
}

func (r *descriptorReader) typeOf(fd *descriptorpb.FieldDescriptorProto) shape.Type {
	if kind, ok := shape.ScalarKind(protoreflect.Kind(fd.GetType()).String()); ok && fd.GetTypeName() == "" {
		return shape.Type{Kind: kind}
	}
	return shape.Type{Name: r.ref(fd.GetTypeName())}
}

func (r *descriptorReader) defaultValue(f *shape.Field, text string) string {
	ok := true
	switch f.Type.Kind {
	case 0:
	case shape.Bytes:
		// Descriptors escape bytes as C does, which is as Go does but for \'.
		unquoted, err := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\'`, `'`).Replace(text) + `"`)
		text, ok = unquoted, err == nil
	default:
		text, ok = shape.CanonicalDefault(f.Type.Kind, text)
	}
	if !ok {
		r.fail("the default of %s is not a value of type %s", f.Name, f.Type)
	}
	return text
}

func (r *descriptorReader) readEnum(outer scope, ed *descriptorpb.EnumDescriptorProto) {
	b := enumBuilder{allowAlias: ed.GetOptions().GetAllowAlias(), enum: &shape.Enum{
		Name: r.declare(outer.name, ed.GetName()), Package: r.file.Package,
		Closed: outer.features.with(ed.GetOptions().GetFeatures()).closedEnums, Pos: r.pos, Editions: r.editions,
	}}
	for _, value := range ed.GetValue() {
		var jsonName *string
		if custom, _ := proto.GetExtension(value.GetOptions(), jsonenumvalueoptionspb.E_Json).(*jsonenumvalueoptionspb.JsonEnumValueOptions); custom.HasString() {
			jsonName = new(custom.GetString())
		}
		b.add(r.name(value.GetName()), value.GetNumber(), jsonName, r.pos)
	}
	reserved := shape.Reserved{Names: ed.GetReservedName()}
	for _, span := range ed.GetReservedRange() {
		reserved.Numbers = append(reserved.Numbers, r.span(span.GetStart(), span.GetEnd()))
	}
	e, err := b.finish(reserved)
	r.file.Enums = append(r.file.Enums, e)
	if r.err == nil {
		r.err = err
	}
}

func (r *descriptorReader) readService(sd *descriptorpb.ServiceDescriptorProto) {
	service := Service{Name: r.declare(r.file.Package, sd.GetName()), Pos: r.pos}
	for _, md := range sd.GetMethod() {
		level := md.GetOptions().GetIdempotencyLevel()
		if level < 0 || level > descriptorpb.MethodOptions_IDEMPOTENT {
			r.fail("rpc %s has an unknown idempotency level", md.GetName())
		}
		service.RPCs = append(service.RPCs, shape.RPC{
			Name:        service.Name.Append(r.name(md.GetName())),
			Request:     shape.Payload{Message: r.ref(md.GetInputType()), Stream: md.GetClientStreaming()},
			Response:    shape.Payload{Message: r.ref(md.GetOutputType()), Stream: md.GetServerStreaming()},
			Idempotency: shape.Idempotency(level),
			Pos:         r.pos,
		})
	}
	r.file.Services = append(r.file.Services, service)
}
