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
	r := &descriptorReader{
		file: &File{Path: fd.GetName(), Package: shape.Name(fd.GetPackage())},
		pos:  shape.Pos{File: fd.GetName()},
	}
	syntax := syntaxOf(fd)
	edition, known := editions[syntax]
	if !known {
		const format = "syntax or edition %q is newer than wirefreeze reads: upgrade wirefreeze"
		return nil, shape.Errorf(r.pos, format, syntax)
	}
	if len(fd.GetPackage()) > shape.MaxNameLength {
		return nil, shape.Errorf(r.pos, "%v", shape.ErrLongName)
	}
	if fd.GetPackage() != "" && !protoreflect.FullName(fd.GetPackage()).IsValid() {
		r.fail("%q is not a valid package name", fd.GetPackage())
	}
	r.editions = isEdition(edition)
	r.readImports(fd)
	root := scope{r.file.Package, defaultFeatures(edition).with(fd.GetOptions().GetFeatures())}
	r.readMembers(root, fd.GetMessageType(), fd)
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

// syntaxOf spells a file's syntax or edition as its source would.
func syntaxOf(fd *descriptorpb.FileDescriptorProto) string {
	switch fd.GetSyntax() {
	case "":
		return "proto2"
	case "editions":
		return strings.TrimPrefix(fd.GetEdition().String(), "EDITION_")
	}
	return fd.GetSyntax()
}

// descriptorReader walks a descriptor, and keeps the first fault.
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

func (r *descriptorReader) readImports(fd *descriptorpb.FileDescriptorProto) {
	for _, path := range fd.GetDependency() {
		r.file.Imports = append(r.file.Imports, Import{Path: path, Pos: r.pos})
	}
	for _, index := range fd.GetPublicDependency() {
		if index >= 0 && int(index) < len(r.file.Imports) {
			r.file.Imports[index].Public = true
		}
	}
}

// container is a file or a message. The two name their lists of messages differently.
type container interface {
	GetEnumType() []*descriptorpb.EnumDescriptorProto
	GetExtension() []*descriptorpb.FieldDescriptorProto
}

func (r *descriptorReader) readMembers(in scope, messages []*descriptorpb.DescriptorProto, outer container) {
	for _, md := range messages {
		if !md.GetOptions().GetMapEntry() {
			r.readMessage(in, md)
		}
	}
	for _, ed := range outer.GetEnumType() {
		r.readEnum(in, ed)
	}
	for _, fd := range outer.GetExtension() {
		x := Extension{Extendee: r.ref(fd.GetExtendee()), Field: r.readField(in, fd, nil)}
		r.file.Extensions = append(r.file.Extensions, x)
	}
}

func (r *descriptorReader) readMessage(outer scope, md *descriptorpb.DescriptorProto) {
	m := &shape.Message{
		Name:       r.declare(outer.name, md.GetName()),
		Package:    r.file.Package,
		MessageSet: md.GetOptions().GetMessageSetWireFormat(),
		Pos:        r.pos,
		Editions:   r.editions,
	}
	r.file.Messages = append(r.file.Messages, m)
	in := scope{m.Name, outer.features.with(md.GetOptions().GetFeatures())}

	entries := map[string]*mapEntry{}
	for _, nested := range md.GetNestedType() {
		if fields := nested.GetField(); nested.GetOptions().GetMapEntry() && len(fields) == 2 {
			entries["."+string(m.Name.Append(nested.GetName()))] = &mapEntry{fields[0], fields[1]}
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
	r.readMembers(in, md.GetNestedType(), md)
}

// mapEntry is the fields of the message that a compiler makes up for a map.
type mapEntry struct {
	key, value *descriptorpb.FieldDescriptorProto
}

// readField takes a nil entry unless the field is a map.
func (r *descriptorReader) readField(in scope, fd *descriptorpb.FieldDescriptorProto, entry *mapEntry) shape.Field {
	f := shape.Field{
		Name:     r.name(fd.GetName()),
		JSONName: fd.GetJsonName(),
		Number:   fd.GetNumber(),
		Type:     r.typeOf(fd),
		Pos:      r.pos,
	}
	if fd.JsonName == nil {
		f.JSONName = shape.DefaultJSONName(f.Name)
	}
	if fd.Extendee != nil {
		r.file.nameExtension(in, &f)
	} else if fd.OneofIndex != nil {
		f.Oneof = fd.GetOneofIndex() + 1
	}
	switch {
	case entry != nil:
		f.Cardinality = shape.Map
		f.Key = r.typeOf(entry.key).Kind
		f.Type = r.typeOf(entry.value)
	case fd.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED:
		f.Cardinality = shape.Repeated
	case fd.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED:
		f.Cardinality = shape.Required
	}
	fs := in.features.with(fd.GetOptions().GetFeatures())
	if options := fd.GetOptions(); options != nil && options.Packed != nil {
		fs.packed = options.GetPacked()
	}
	if fd.GetType() == descriptorpb.FieldDescriptorProto_TYPE_GROUP {
		fs.delimited = true
	}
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
	case unresolved: // Linking looks the name of the value up.
	case shape.Bytes:
		text, ok = unescapeBytes(text)
	default:
		text, ok = shape.CanonicalDefault(f.Type.Kind, text)
	}
	if !ok {
		r.fail("the default of %s is not a value of type %s", f.Name, f.Type)
	}
	return text
}

// unescapeBytes undoes the escapes of C, which are those of Go and also \'.
func unescapeBytes(escaped string) (string, bool) {
	// Matching \\ too keeps its second backslash from pairing with a quote.
	inGo := strings.NewReplacer(`\\`, `\\`, `\'`, `'`).Replace(escaped)
	text, err := strconv.Unquote(`"` + inGo + `"`)
	return text, err == nil
}

func (r *descriptorReader) readEnum(outer scope, ed *descriptorpb.EnumDescriptorProto) {
	b := enumBuilder{allowAlias: ed.GetOptions().GetAllowAlias()}
	b.enum = &shape.Enum{
		Name:     r.declare(outer.name, ed.GetName()),
		Package:  r.file.Package,
		Closed:   outer.features.with(ed.GetOptions().GetFeatures()).closedEnums,
		Pos:      r.pos,
		Editions: r.editions,
	}
	for _, value := range ed.GetValue() {
		b.add(r.name(value.GetName()), value.GetNumber(), customJSONName(value), r.pos)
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

// customJSONName returns nil for a value that sets none.
func customJSONName(value *descriptorpb.EnumValueDescriptorProto) *string {
	option := proto.GetExtension(value.GetOptions(), jsonenumvalueoptionspb.E_Json)
	custom, ok := option.(*jsonenumvalueoptionspb.JsonEnumValueOptions)
	if !ok || !custom.HasString() {
		return nil
	}
	return new(custom.GetString())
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
