package oracle_test

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
)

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
		schema:        s,
		files:         &protoregistry.Files{},
		messageModels: map[protoreflect.FullName]*message{},
		enumModels:    map[protoreflect.FullName]*enum{},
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
	name := protoreflect.FullName(strings.TrimPrefix(p.typeName(t), "."))
	return must(p.files.FindDescriptorByName(name)).(protoreflect.MessageDescriptor)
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
