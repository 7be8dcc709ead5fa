package rebuild

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	// These register the well-known types.
	_ "google.golang.org/protobuf/types/known/anypb"
	_ "google.golang.org/protobuf/types/known/durationpb"
	_ "google.golang.org/protobuf/types/known/emptypb"
	_ "google.golang.org/protobuf/types/known/fieldmaskpb"
	_ "google.golang.org/protobuf/types/known/structpb"
	_ "google.golang.org/protobuf/types/known/timestamppb"
	_ "google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Schema is part of a contract in the form that the Go runtime encodes with.
type Schema struct {
	// Extensions resolves the extensions of the schema's messages.
	Extensions *protoregistry.Types
	messages   map[shape.Name]protoreflect.MessageDescriptor
}

// Message returns a message that the schema was asked for, or a well-known one.
func (s *Schema) Message(name shape.Name) protoreflect.MessageDescriptor {
	if md, ok := wellKnown(name).(protoreflect.MessageDescriptor); ok {
		return md
	}
	return s.messages[name]
}

func wellKnown(name shape.Name) protoreflect.Descriptor {
	if !shape.IsWellKnown(name) {
		return nil
	}
	d, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name)) // All are linked in.
	return d
}

// NewSchema builds the given messages in full, and those that they refer to
// without fields. The cost is thus that of the given ones, whatever they reach.
func NewSchema(c *shape.Contract, messages []*shape.Message) (*Schema, error) {
	b := &schemaBuilder{
		contract: c,
		root:     &messageProto{},
		scopes:   map[shape.Name]*messageProto{},
		enums:    map[shape.Name]bool{},
	}
	for _, m := range messages {
		if !shape.IsWellKnown(m.Name) {
			b.addMessage(m)
		}
	}
	file := &fileProto{
		Name:        new("schema.proto"),
		Syntax:      new("editions"),
		Edition:     descriptorpb.Edition_EDITION_2026.Enum(),
		Dependency:  b.imports,
		MessageType: b.root.NestedType,
		EnumType:    b.root.EnumType,
		Extension:   b.root.Extension,
	}
	fd, err := protodesc.NewFile(file, protoregistry.GlobalFiles)
	if err != nil {
		return nil, err
	}
	s := &Schema{Extensions: &protoregistry.Types{}, messages: map[shape.Name]protoreflect.MessageDescriptor{}}
	return s, s.index(fd.Messages(), fd.Extensions())
}

func (s *Schema) index(messages protoreflect.MessageDescriptors, extensions protoreflect.ExtensionDescriptors) error {
	for i := range extensions.Len() {
		if err := s.Extensions.RegisterExtension(dynamicpb.NewExtensionType(extensions.Get(i))); err != nil {
			return fmt.Errorf("extension %s: %w", extensions.Get(i).FullName(), err)
		}
	}
	for i := range messages.Len() {
		md := messages.Get(i)
		s.messages[shape.Name(md.FullName())] = md
		if err := s.index(md.Messages(), md.Extensions()); err != nil {
			return err
		}
	}
	return nil
}

// schemaBuilder puts all in one file, since packages may refer to each other
// in a circle. Empty messages stand for the packages, so full names are kept.
type schemaBuilder struct {
	contract *shape.Contract
	root     *messageProto
	scopes   map[shape.Name]*messageProto
	enums    map[shape.Name]bool
	imports  []string
}

func (b *schemaBuilder) scope(name shape.Name) *messageProto {
	if name == "" {
		return b.root
	}
	if b.scopes[name] == nil {
		b.scopes[name] = &messageProto{Name: new(name.Short())}
		parent := b.scope(name.Parent())
		parent.NestedType = append(parent.NestedType, b.scopes[name])
	}
	return b.scopes[name]
}

func (b *schemaBuilder) addMessage(m *shape.Message) {
	full := message(b.contract, m)
	// The message may be there already, as the scope of a type that is nested in it.
	md := b.scope(m.Name)
	md.Field = full.Field
	md.OneofDecl = full.OneofDecl
	md.ExtensionRange = full.ExtensionRange
	md.Options = full.Options
	md.NestedType = append(md.NestedType, full.NestedType...)
	for i := range m.Fields {
		f := &m.Fields[i]
		b.refer(f.Type)
		if f.IsExtension() {
			home := b.scope(f.FullName("").Parent())
			home.Extension = append(home.Extension, extension(b.contract, f, m.Name))
		}
	}
}

func (b *schemaBuilder) refer(t shape.Type) {
	switch builtIn := wellKnown(t.Name); {
	case t.Name == "" || b.enums[t.Name]:
	case builtIn != nil:
		if path := builtIn.ParentFile().Path(); !slices.Contains(b.imports, path) {
			b.imports = append(b.imports, path)
		}
	case t.Kind == shape.EnumKind:
		e := b.contract.Enum(t.Name)
		if e == nil { // It lies in a package that a narrowed freeze left out.
			name := t.Name.Short() + "_UNKNOWN"
			e = &shape.Enum{Name: t.Name, Values: []shape.Value{{Name: name, JSONName: name}}}
		}
		parent := b.scope(t.Name.Parent())
		parent.EnumType = append(parent.EnumType, enum(e))
		b.enums[t.Name] = true
	default:
		b.scope(t.Name)
	}
}
