package witness

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild"
)

// search looks for a witness in one encoding and direction.
type search struct {
	encoding       compat.Encoding
	direction      compat.Direction
	writer, reader *version
	// obstacle is the reason to give if nothing is found.
	obstacle string
	// strayedInto has the reader's messages that a payload has reached by accident.
	strayedInto []shape.Name
}

// run gives up once ctx is done.
func (s *search) run(ctx context.Context, plans []plan) (Witness, bool) {
	for _, p := range plans {
		if ctx.Err() != nil {
			break
		}
		if !s.writer.knows(p.writer) || !s.reader.knows(p.reader) {
			s.obstacle = nameAlone
			continue
		}
		x := s.follow(p)
		for x != nil && s.noteStrays(x.received) {
			x = s.follow(p)
		}
		if x != nil {
			return x.witness(s.direction), true
		}
	}
	return Witness{}, false
}

// follow returns an exchange that shows the harm at a plan's place, or nil.
func (s *search) follow(p plan) *exchange {
	writer, reader, err := s.peers(p)
	switch {
	case errors.Is(err, errMessageSet):
		s.obstacle = messageSet
	case err != nil:
		s.obstacle = "The Go runtime cannot load this schema: " + errorText(err) + "."
	default:
		return s.try(p.goal, writer, reader)
	}
	return nil
}

// noteStrays reports whether misread bytes went into a message that the reader's
// schema has without its fields. A real reader would make something else of them.
func (s *search) noteStrays(received protoreflect.Message) bool {
	known := len(s.strayedInto)
	eachMessage(received, func(m protoreflect.Message) {
		name := shape.Name(m.Descriptor().FullName())
		full := s.reader.contract.Message(name)
		if m.Descriptor().Fields().Len() == 0 && full != nil && len(full.Fields) > 0 && !slices.Contains(s.strayedInto, name) {
			s.strayedInto = append(s.strayedInto, name)
		}
	})
	return len(s.strayedInto) > known
}

func (s *search) peers(p plan) (writer, reader peer, err error) {
	names, readerNames := map[shape.Name]bool{}, map[shape.Name]bool{}
	s.writer.touched(names, p.writer, p.reader, s.encoding)
	s.reader.touched(readerNames, p.reader, p.writer, s.encoding)
	for _, name := range s.strayedInto {
		s.reader.withRequired(readerNames, name)
	}
	maps.Copy(readerNames, names)
	writer.place, reader.place = p.writer, p.reader
	if writer.schema, err = s.writer.schema(names); err == nil {
		reader.schema, err = s.reader.schema(readerNames)
	}
	return writer, reader, err
}

// try goes from ordinary values to extreme ones, so that a breaking change is
// shown with an ordinary value.
func (s *search) try(g goal, writer, reader peer) *exchange {
	keyStyles := []bool{false}
	if s.encoding != compat.Binary {
		keyStyles = append(keyStyles, true)
	}
	for _, protoNames := range keyStyles {
		for _, t := range trials(g, writer, reader) {
			x := exchange{encoding: s.encoding, protoNames: protoNames, writer: writer, reader: reader, trial: t, sent: writer.compose(t)}
			// Required fields are left out at first, so that no other change to
			// the message can be taken for this one.
			if !x.run(true) {
				continue
			}
			harmed, refused := x.fails(g)
			if obstacle := x.departure(); obstacle == closedEnum || obstacle != "" && !harmed {
				s.obstacle = obstacle
				continue
			}
			if !harmed {
				continue
			}
			whole := x
			whole.sent = proto.Clone(x.sent.Interface()).ProtoReflect()
			fillRequired(whole.sent)
			if whole.run(false) && (whole.err != nil) == refused && whole.departure() != closedEnum {
				x = whole
			}
			return &x
		}
	}
	s.obstacle = cmp.Or(s.obstacle, enumLimit(g, writer, reader))
	return nil
}

// enumLimit names the way, if any, in which an enum leaves a writer nothing to
// send that could show the harm.
func enumLimit(g goal, writer, reader peer) string {
	if len(writer.path) == 0 || writer.subject() == nil {
		return ""
	}
	from, to := writer.subject(), reader.subject()
	if g == enumValueSurvives || g == enumValueStaysAway {
		if writer.value != nil && writer.value.Number == 0 && (from.Cardinality == shape.Implicit || to != nil && to.Cardinality == shape.Implicit) {
			return plainZero
		}
		return ""
	}
	for _, f := range []*shape.Field{from, writer.mate} {
		if f == nil || f.Type.Kind != shape.EnumKind {
			continue
		}
		ed, retyped := enumOf(writer.field(writer.holder(), f)), f == from && to != nil && to.Type.Kind != shape.EnumKind
		if retyped && ed.IsClosed() || hasOneValue(ed) && (retyped || f.Cardinality == shape.Implicit) {
			return fewValues
		}
	}
	return ""
}

func enumOf(fd protoreflect.FieldDescriptor) protoreflect.EnumDescriptor {
	if fd.IsMap() {
		return fd.MapValue().Enum()
	}
	return fd.Enum()
}

func hasOneValue(ed protoreflect.EnumDescriptor) bool {
	values := ed.Values() // Aliases stand together.
	return values.Get(0).Number() == values.Get(values.Len()-1).Number()
}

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
	if xt, err := p.schema.Extensions.FindExtensionByNumber(md.FullName(), protoreflect.FieldNumber(f.Number)); err == nil {
		return xt.TypeDescriptor()
	}
	return md.Fields().ByNumber(protoreflect.FieldNumber(f.Number))
}

// holder returns the message that has the subject as a field.
func (p peer) holder() protoreflect.MessageDescriptor {
	md := p.schema.Message(p.root)
	for _, f := range p.path[:len(p.path)-1] {
		md = p.field(md, f).Message()
	}
	return md
}

// descend returns the holder within a message, or nil if it is missing.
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
		m, fd := dynamicpb.NewMessage(md), p.field(md, path[0])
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

// exchange is one message's trip from a writer to a reader.
type exchange struct {
	encoding       compat.Encoding
	protoNames     bool
	writer, reader peer
	trial          trial
	sent           protoreflect.Message

	payload  []byte
	received protoreflect.Message
	err      error
}

// run reports whether the writer could encode the message.
func (x *exchange) run(partial bool) bool {
	var err error
	x.received = x.reader.newMessage()
	if x.encoding == compat.Binary {
		x.payload, err = proto.MarshalOptions{AllowPartial: partial, Deterministic: true}.Marshal(x.sent.Interface())
		x.err = proto.UnmarshalOptions{AllowPartial: partial, Resolver: x.reader.schema.Extensions}.Unmarshal(x.payload, x.received.Interface())
	} else {
		x.payload, err = marshalJSON(x.sent, protojson.MarshalOptions{AllowPartial: partial, UseProtoNames: x.protoNames})
		x.err = protojson.UnmarshalOptions{
			AllowPartial: partial, DiscardUnknown: x.encoding == compat.JSON, Resolver: x.reader.schema.Extensions,
		}.Unmarshal(x.payload, x.received.Interface())
	}
	return err == nil
}

// marshalJSON takes out the white space that protojson varies on purpose.
func marshalJSON(m protoreflect.Message, options protojson.MarshalOptions) ([]byte, error) {
	text, err := options.Marshal(m.Interface())
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return compact.Bytes(), err
}
