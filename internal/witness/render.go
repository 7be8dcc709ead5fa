package witness

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func (x *exchange) witness(d compat.Direction) Witness {
	w := Witness{
		Encoding:  x.encoding,
		Direction: d,
		Writer:    x.writer.root,
		Reader:    x.reader.root,
		Payload:   x.payload,
		Refused:   x.readErr != nil,
	}
	assigned := len(x.trial.values) > 0
	note := x.writer.note(x.sent, func(fd protoreflect.FieldDescriptor) string {
		if assigned {
			return fmt.Sprintf("is %s, which is not sent", defaultText(fd))
		}
		return readsAsDefault(fd)
	})
	if x.protoNames {
		note = strings.TrimPrefix(note+"; the writer is set to emit field names", "; ")
	}
	w.Written = render(x.sent, note)
	if w.Refused {
		w.Read = errorText(x.readErr)
	} else {
		w.Read = render(x.received, x.reader.note(x.received, func(fd protoreflect.FieldDescriptor) string {
			if assigned && fd.HasPresence() {
				return "is not set"
			}
			return readsAsDefault(fd)
		}))
	}
	return w
}

func readsAsDefault(fd protoreflect.FieldDescriptor) string {
	return "is not set, and reads as " + defaultText(fd)
}

// render spells a message in the text format, without the white space that
// prototext varies on purpose. No sample has white space of its own.
func render(m protoreflect.Message, note string) string {
	text := prototext.MarshalOptions{Multiline: true, Resolver: &protoregistry.Types{}}.Format(m.Interface())
	text = strings.Join(strings.Fields(text), " ")
	if note == "" && text == "" {
		note = "an empty message"
	}
	if note != "" {
		text += "  # " + note
	}
	return strings.TrimSpace(text)
}

// note says of the subject what the text format cannot show. absent gives the
// words for a scalar that the message does not have.
func (p peer) note(root protoreflect.Message, absent func(protoreflect.FieldDescriptor) string) string {
	if !p.hasSubject() {
		return ""
	}
	m := p.descend(root)
	if m == nil {
		return p.subject().Name + " is not set"
	}
	var notes []string
	for _, f := range []*shape.Field{p.subject(), p.mate} {
		fd := p.field(m.Descriptor(), f)
		switch {
		case fd == nil:
		case m.Has(fd):
			if ed := fd.Enum(); ed != nil && isScalar(fd) && ed.Values().ByNumber(m.Get(fd).Enum()) == nil {
				notes = append(notes, fmt.Sprintf("%s has no value %d", ed.Name(), m.Get(fd).Enum()))
			}
		case fd.Cardinality() == protoreflect.Repeated:
			notes = append(notes, fd.TextName()+" is empty")
		case !isScalar(fd) || p.mate != nil:
			notes = append(notes, fd.TextName()+" is not set")
		default:
			notes = append(notes, fd.TextName()+" "+absent(fd))
		}
	}
	return strings.Join(notes, "; ")
}

func defaultText(fd protoreflect.FieldDescriptor) string {
	switch value := fd.Default().Interface().(type) {
	case string:
		return strconv.Quote(value)
	case []byte:
		return strconv.Quote(string(value))
	case protoreflect.EnumNumber:
		if named := fd.Enum().Values().ByNumber(value); named != nil {
			return string(named.Name())
		}
	}
	return fd.Default().String()
}

// errorText drops the runtime's prefix, and the spaces that it varies on purpose.
func errorText(err error) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "proto:")), " ")
}
