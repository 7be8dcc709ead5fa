package witness

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild"
)

// peer is a place in a schema.
type peer struct {
	place
	schema *rebuild.Schema
}

func (p peer) newMessage() protoreflect.Message {
	return dynamicpb.NewMessage(p.schema.Message(p.root))
}

// field returns the descriptor of f, which is nil if f is.
func (p peer) field(md protoreflect.MessageDescriptor, f *shape.Field) protoreflect.FieldDescriptor {
	if f == nil {
		return nil
	}
	number := protoreflect.FieldNumber(f.Number)
	if xt, err := p.schema.Extensions.FindExtensionByNumber(md.FullName(), number); err == nil {
		return xt.TypeDescriptor()
	}
	return md.Fields().ByNumber(number)
}

// parent returns the message that has the subject as a field.
func (p peer) parent() protoreflect.MessageDescriptor {
	md := p.schema.Message(p.root)
	for _, f := range p.path[:len(p.path)-1] {
		md = p.field(md, f).Message()
	}
	return md
}

// descend returns the parent within a message, or nil if it is missing.
func (p peer) descend(m protoreflect.Message) protoreflect.Message {
	for _, f := range p.path[:len(p.path)-1] {
		values := elements(m, p.field(m.Descriptor(), f))
		if len(values) == 0 {
			return nil
		}
		m = values[0].Message()
	}
	return m
}

// compose returns the root message that has a trial at the peer's place.
func (p peer) compose(t trial) protoreflect.Message {
	if len(p.path) == 0 {
		return t.values[0].Message()
	}
	var build func(md protoreflect.MessageDescriptor, path []*shape.Field) protoreflect.Message
	build = func(md protoreflect.MessageDescriptor, path []*shape.Field) protoreflect.Message {
		m := dynamicpb.NewMessage(md)
		fd := p.field(md, path[0])
		if md.IsMapEntry() {
			m.Set(md.Fields().Get(0), samples(md.Fields().Get(0))[0])
		}
		if len(path) > 1 {
			setElements(m, fd, protoreflect.ValueOfMessage(build(fd.Message(), path[1:])))
			return m
		}
		setElements(m, fd, t.values...)
		if mate := p.field(md, p.mate); mate != nil {
			setElements(m, mate, samples(mate)[0])
		}
		return m
	}
	return build(p.schema.Message(p.root), p.path)
}
