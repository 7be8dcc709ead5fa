package witness

import (
	"bytes"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/compat"
)

// exchange is one message's trip from a writer to a reader.
type exchange struct {
	encoding       compat.Encoding
	protoNames     bool
	writer, reader peer
	trial          trial
	sent           protoreflect.Message

	payload  []byte
	received protoreflect.Message
	// readErr is set if the reader refused the payload.
	readErr error
}

// requiredFields says whether the two sides insist on required fields.
type requiredFields bool

const (
	allowPartial  requiredFields = false
	checkRequired requiredFields = true
)

// run sends the message, and reports whether the writer could encode it.
func (x *exchange) run(required requiredFields) bool {
	partial := required == allowPartial
	extensions := x.reader.schema.Extensions
	x.received = x.reader.newMessage()
	var writeErr error
	if x.encoding == compat.Binary {
		writer := proto.MarshalOptions{AllowPartial: partial, Deterministic: true}
		reader := proto.UnmarshalOptions{AllowPartial: partial, Resolver: extensions}
		x.payload, writeErr = writer.Marshal(x.sent.Interface())
		x.readErr = reader.Unmarshal(x.payload, x.received.Interface())
	} else {
		writer := protojson.MarshalOptions{AllowPartial: partial, UseProtoNames: x.protoNames}
		reader := protojson.UnmarshalOptions{AllowPartial: partial, Resolver: extensions}
		reader.DiscardUnknown = x.encoding == compat.JSON
		x.payload, writeErr = marshalJSON(x.sent, writer)
		x.readErr = reader.Unmarshal(x.payload, x.received.Interface())
	}
	return writeErr == nil
}

// withRequiredFields repeats the exchange with a message that a real writer
// could send. It returns x itself unless the reader refuses that one exactly if
// it should.
func (x *exchange) withRequiredFields(shouldRefuse bool) *exchange {
	whole := *x
	whole.sent = proto.Clone(x.sent.Interface()).ProtoReflect()
	fillRequired(whole.sent)
	if whole.run(checkRequired) && (whole.readErr != nil) == shouldRefuse && whole.runtimeDeviation() != closedEnum {
		return &whole
	}
	return x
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
