package witness

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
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

// noteStrays records the messages that misread bytes went into, if the reader's
// schema has them without their fields, and reports whether any is new. A real
// reader has those fields, so the exchange must then be repeated with them.
func (s *search) noteStrays(received protoreflect.Message) bool {
	known := len(s.strayedInto)
	eachMessage(received, func(m protoreflect.Message) {
		name := shape.Name(m.Descriptor().FullName())
		full := s.reader.contract.Message(name)
		lacksFields := m.Descriptor().Fields().Len() == 0 && full != nil && len(full.Fields) > 0
		if lacksFields && !slices.Contains(s.strayedInto, name) {
			s.strayedInto = append(s.strayedInto, name)
		}
	})
	return len(s.strayedInto) > known
}

// peers builds, for each side, the smallest schema that can follow a plan.
func (s *search) peers(p plan) (writer, reader peer, err error) {
	writerNames, readerNames := map[shape.Name]bool{}, map[shape.Name]bool{}
	s.writer.addTouched(writerNames, p.writer, p.reader, s.encoding)
	s.reader.addTouched(readerNames, p.reader, p.writer, s.encoding)
	for _, name := range s.strayedInto {
		s.reader.addWithRequired(readerNames, name)
	}
	maps.Copy(readerNames, writerNames)
	writerSchema, err := s.writer.schema(writerNames)
	if err != nil {
		return peer{}, peer{}, err
	}
	readerSchema, err := s.reader.schema(readerNames)
	if err != nil {
		return peer{}, peer{}, err
	}
	return peer{p.writer, writerSchema}, peer{p.reader, readerSchema}, nil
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
			x := &exchange{encoding: s.encoding, protoNames: protoNames, writer: writer, reader: reader, trial: t}
			x.sent = writer.compose(t)
			// Required fields are left out at first, so that no other change to
			// the message can be taken for this one.
			if !x.run(allowPartial) {
				continue
			}
			harmed, refused := x.fails(g)
			if obstacle := x.runtimeDeviation(); obstacle == closedEnum || obstacle != "" && !harmed {
				s.obstacle = obstacle
				continue
			}
			if harmed {
				return x.withRequiredFields(refused)
			}
		}
	}
	s.obstacle = cmp.Or(s.obstacle, enumLimit(g, writer, reader))
	return nil
}
