package witness

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// fails reports whether an exchange misses its goal, and whether a reader that
// insists on required fields refuses it for that.
func (x *exchange) fails(g goal) (harmed, refused bool) {
	if x.readErr != nil {
		return true, true
	}
	if g == messageSurvives {
		return !x.sameMessage(x.sent, x.received), false
	}
	sent, received := x.writer.descend(x.sent), x.reader.descend(x.received)
	if received == nil {
		return g != fieldStaysEmpty && g != enumValueStaysAway, false
	}
	from := x.writer.field(sent.Descriptor(), x.writer.subject())
	to := x.reader.field(received.Descriptor(), x.reader.subject())
	switch {
	case g == somethingArrives:
		return isBlank(received), false
	case to == nil:
		return false, false
	case g == fieldStaysEmpty:
		return received.Has(to), false
	case g == enumValueStaysAway:
		return x.readsValue(received, to), false
	case to.Cardinality() == protoreflect.Required && !received.Has(to):
		return true, true
	case g == enumValueSurvives:
		// A value that was dropped is lost even if the default is the same.
		dropped := from != nil && sent.Has(from) && to.HasPresence() && !received.Has(to)
		return x.reader.value != nil && (dropped || !x.readsValue(received, to)), false
	case g == matesSurvive:
		sentBoth := sent.Has(from) && sent.Has(x.writer.field(sent.Descriptor(), x.writer.mate))
		receivedBoth := received.Has(to) && received.Has(x.reader.field(received.Descriptor(), x.reader.mate))
		return sentBoth && !receivedBoth, false
	}
	return from != nil && !x.sameField(messageField{sent, from}, messageField{received, to}), false
}

func isBlank(m protoreflect.Message) bool {
	for range m.Range {
		return false
	}
	return true
}

func (x *exchange) readsValue(m protoreflect.Message, fd protoreflect.FieldDescriptor) bool {
	values := elements(m, fd)
	if len(values) == 0 && !fd.IsList() {
		values = append(values, m.Get(fd))
	}
	return len(values) == 1 && int32(values[0].Enum()) == x.reader.value.Number
}

func isScalar(fd protoreflect.FieldDescriptor) bool {
	return fd.Cardinality() != protoreflect.Repeated && fd.Message() == nil
}

// messageField is a field of one message.
type messageField struct {
	message protoreflect.Message
	fd      protoreflect.FieldDescriptor
}

func (f messageField) value() fieldValue { return fieldValue{f.fd, f.message.Get(f.fd)} }

// fieldValue is one element of a field.
type fieldValue struct {
	fd    protoreflect.FieldDescriptor
	value protoreflect.Value
}

func (x *exchange) sameField(sent, received messageField) bool {
	from, to := sent.fd, received.fd
	if len(x.trial.values) == 0 {
		return !isScalar(from) || !isScalar(to) || x.sameValue(sent.value(), received.value())
	}
	was, is := elements(sent.message, from), elements(received.message, to)
	if len(was) == 0 {
		was = x.trial.values // A zero without presence.
	}
	if len(is) == 0 && isScalar(to) && !to.HasPresence() {
		is = append(is, received.message.Get(to))
	}
	// JSON has one form for a list and a ListValue, and for a map and a Struct.
	if x.encoding != compat.Binary && len(is) > 0 {
		if text := sent.json(); text != "" && text == received.json() {
			return true
		}
	}
	return slices.EqualFunc(was, is, func(a, b protoreflect.Value) bool {
		return x.sameValue(fieldValue{from, a}, fieldValue{to, b})
	})
}

// json leaves out quotes, which a number may or may not have. It is empty if the field has no JSON.
func (f messageField) json() string {
	text, err := marshalJSON(f.message, protojson.MarshalOptions{AllowPartial: true})
	if err != nil {
		return ""
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(text, &object); err != nil {
		return ""
	}
	return string(bytes.ReplaceAll(object[f.fd.JSONName()], []byte(`"`), nil))
}

// sameValue is generous, so that a witness never shows a harmless difference:
// two values are the same if they are so in any reading.
func (x *exchange) sameValue(a, b fieldValue) bool {
	if a.fd.Message() != nil && b.fd.Message() != nil {
		return x.sameMessage(a.value.Message(), b.value.Message())
	}
	ours, theirs := x.readings(a.fd, a.value), x.readings(b.fd, b.value)
	return slices.ContainsFunc(ours, func(reading string) bool { return slices.Contains(theirs, reading) })
}

func (x *exchange) sameMessage(a, b protoreflect.Message) bool {
	was, is := a.Descriptor(), b.Descriptor()
	switch {
	case was.IsMapEntry() && is.IsMapEntry():
		for i := range 2 {
			sent, received := messageField{a, was.Fields().Get(i)}, messageField{b, is.Fields().Get(i)}
			if !x.sameValue(sent.value(), received.value()) {
				return false
			}
		}
		return true
	case x.encoding != compat.Binary && (hasOwnJSON(was) || hasOwnJSON(is)):
		return x.messageReading(a) == x.messageReading(b)
	}
	return true // What differs inside has a finding or a plan of its own.
}

func hasOwnJSON(md protoreflect.MessageDescriptor) bool {
	name := shape.Name(md.FullName())
	return shape.IsWellKnown(name) && name != shape.Empty
}

// messageReading returns a message as the exchange's encoding writes it, without quotes.
func (x *exchange) messageReading(m protoreflect.Message) string {
	if x.encoding == compat.Binary {
		encoded, _ := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(m.Interface())
		return string(encoded)
	}
	text, _ := marshalJSON(m, protojson.MarshalOptions{AllowPartial: true})
	return strings.ReplaceAll(string(text), `"`, "")
}

// readings returns each text that a value can be taken for, such as an enum's number and its name.
func (x *exchange) readings(fd protoreflect.FieldDescriptor, v protoreflect.Value) []string {
	switch value := v.Interface().(type) {
	case protoreflect.Message:
		_, isWrapper := shape.Wrapped(shape.Name(fd.Message().FullName()))
		if isWrapper && x.encoding != compat.Binary {
			inner := fd.Message().Fields().Get(0)
			return x.readings(inner, value.Get(inner))
		}
		return []string{x.messageReading(value)}
	case protoreflect.EnumNumber:
		readings := []string{strconv.Itoa(int(value))}
		if named := fd.Enum().Values().ByNumber(value); named != nil {
			readings = append(readings, string(named.Name()))
		}
		return readings
	case bool:
		if value {
			return []string{"true", "1"}
		}
		return []string{"false", "0"}
	case float32, float64:
		if exact := new(big.Rat).SetFloat64(v.Float()); exact != nil {
			return []string{exact.RatString(), v.String()}
		}
	case []byte:
		return []string{string(value)}
	}
	return []string{v.String()}
}
