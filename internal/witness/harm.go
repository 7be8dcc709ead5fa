package witness

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// fails reports whether an exchange misses its goal, and whether a reader that
// insists on required fields refuses it for that.
func (x *exchange) fails(g goal) (harmed, refused bool) {
	if x.err != nil {
		return true, true
	}
	if g == messageSurvives {
		return !x.sameMessage(x.sent, x.received), false
	}
	sent, received := x.writer.descend(x.sent), x.reader.descend(x.received)
	if received == nil {
		return g != fieldStaysEmpty && g != enumValueStaysAway, false
	}
	from, to := x.writer.field(sent.Descriptor(), x.writer.subject()), x.reader.field(received.Descriptor(), x.reader.subject())
	switch {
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
		return sentBoth && (!received.Has(to) || !received.Has(x.reader.field(received.Descriptor(), x.reader.mate))), false
	}
	return from != nil && !x.sameField(sent, from, received, to), false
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

func (x *exchange) sameField(sent protoreflect.Message, from protoreflect.FieldDescriptor, received protoreflect.Message, to protoreflect.FieldDescriptor) bool {
	if len(x.trial.values) == 0 {
		return !isScalar(from) || !isScalar(to) || x.sameValue(from, sent.Get(from), to, received.Get(to))
	}
	was, is := elements(sent, from), elements(received, to)
	if len(was) == 0 {
		was = x.trial.values // A zero without presence.
	}
	if len(is) == 0 && isScalar(to) && !to.HasPresence() {
		is = append(is, received.Get(to))
	}
	// JSON has one form for a list and a ListValue, and for a map and a Struct.
	if x.encoding != compat.Binary && len(is) > 0 && fieldJSON(sent, from) != "" && fieldJSON(sent, from) == fieldJSON(received, to) {
		return true
	}
	return slices.EqualFunc(was, is, func(a, b protoreflect.Value) bool { return x.sameValue(from, a, to, b) })
}

// fieldJSON leaves out quotes, which a number may or may not have.
func fieldJSON(m protoreflect.Message, fd protoreflect.FieldDescriptor) string {
	var object map[string]json.RawMessage
	if text, err := marshalJSON(m, protojson.MarshalOptions{AllowPartial: true}); err != nil || json.Unmarshal(text, &object) != nil {
		return ""
	}
	return string(bytes.ReplaceAll(object[fd.JSONName()], []byte(`"`), nil))
}

// sameValue is generous, so that a witness never shows a harmless difference:
// two values are the same if they are so in any reading.
func (x *exchange) sameValue(from protoreflect.FieldDescriptor, a protoreflect.Value, to protoreflect.FieldDescriptor, b protoreflect.Value) bool {
	if from.Message() != nil && to.Message() != nil {
		return x.sameMessage(a.Message(), b.Message())
	}
	theirs := x.readings(to, b)
	return slices.ContainsFunc(x.readings(from, a), func(reading string) bool { return slices.Contains(theirs, reading) })
}

func (x *exchange) sameMessage(a, b protoreflect.Message) bool {
	was, is := a.Descriptor(), b.Descriptor()
	switch {
	case was.IsMapEntry() && is.IsMapEntry():
		for i := range 2 {
			if from, to := was.Fields().Get(i), is.Fields().Get(i); !x.sameValue(from, a.Get(from), to, b.Get(to)) {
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

func (x *exchange) messageReading(m protoreflect.Message) string {
	if x.encoding == compat.Binary {
		encoded, _ := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(m.Interface())
		return string(encoded)
	}
	text, _ := marshalJSON(m, protojson.MarshalOptions{AllowPartial: true})
	return strings.ReplaceAll(string(text), `"`, "")
}

func (x *exchange) readings(fd protoreflect.FieldDescriptor, v protoreflect.Value) []string {
	switch value := v.Interface().(type) {
	case protoreflect.Message:
		if _, isWrapper := shape.Wrapped(shape.Name(fd.Message().FullName())); isWrapper && x.encoding != compat.Binary {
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

// departure names the way, if any, in which the Go runtime has read the message
// otherwise than the specification or other runtimes would.
func (x *exchange) departure() (obstacle string) {
	if x.err != nil {
		return ""
	}
	eachMessage(x.received, func(m protoreflect.Message) {
		for fd := range m.Range {
			for _, v := range elements(m, fd) {
				if ed := fd.Enum(); ed != nil && ed.IsClosed() && ed.Values().ByNumber(v.Enum()) == nil {
					obstacle = closedEnum
				} else if fd.Kind() == protoreflect.StringKind && !utf8.ValidString(v.String()) && obstacle == "" && x.textIsAtStake() {
					obstacle = invalidText
				}
			}
		}
	})
	return obstacle
}

// textIsAtStake reports whether the two sides differ on what text may hold.
func (x *exchange) textIsAtStake() bool {
	if len(x.writer.path) == 0 || x.writer.subject() == nil || x.reader.subject() == nil {
		return false
	}
	from, to := x.writer.subject(), x.reader.subject()
	return from.Type.Kind != to.Type.Kind || from.UncheckedUTF8 != to.UncheckedUTF8
}
