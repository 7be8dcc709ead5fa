package witness

import (
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// What can stand in the way of a search.
const (
	closedEnum = "The Go runtime keeps a number that a closed enum does not list, " +
		"where the specification sets it aside, so it cannot show the loss."
	invalidText = "The Go runtime keeps text that is not UTF-8 in this field, " +
		"where others refuse or replace it, so it cannot show the loss."
	messageSet = "The Go runtime does not implement the MessageSet format."
	fewValues  = "The enum's present values are too few to show it: each survives, or is a zero that is not sent."
	plainZero  = "The value is zero, and a field without presence reads as zero whatever becomes of it. " +
		"The harm is to any list, map or field with presence that holds it."
	nameAlone = "A type is known by name alone, so no message can be built."
)

// enumLimit names the way, if any, in which an enum leaves a writer nothing to
// send that could show the harm.
func enumLimit(g goal, writer, reader peer) string {
	if !writer.hasSubject() {
		return ""
	}
	from, to := writer.subject(), reader.subject()
	if g.isAboutEnumValue() {
		lacksPresence := from.Cardinality == shape.Implicit || to != nil && to.Cardinality == shape.Implicit
		if writer.value != nil && writer.value.Number == 0 && lacksPresence {
			return plainZero
		}
		return ""
	}
	for _, f := range []*shape.Field{from, writer.mate} {
		if f == nil || f.Type.Kind != shape.EnumKind {
			continue
		}
		ed := enumOf(writer.field(writer.parent(), f))
		retyped := f == from && to != nil && to.Type.Kind != shape.EnumKind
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

// runtimeDeviation returns an obstacle if the Go runtime has read the message in
// a way that the specification or other runtimes would not.
func (x *exchange) runtimeDeviation() (obstacle string) {
	if x.readErr != nil {
		return ""
	}
	eachMessage(x.received, func(m protoreflect.Message) {
		for fd := range m.Range {
			for _, v := range elements(m, fd) {
				if isUnlistedInClosedEnum(fd, v) {
					obstacle = closedEnum
				} else if obstacle == "" && isInvalidText(fd, v) && x.textIsAtStake() {
					obstacle = invalidText
				}
			}
		}
	})
	return obstacle
}

func isUnlistedInClosedEnum(fd protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	ed := fd.Enum()
	return ed != nil && ed.IsClosed() && ed.Values().ByNumber(v.Enum()) == nil
}

func isInvalidText(fd protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	return fd.Kind() == protoreflect.StringKind && !utf8.ValidString(v.String())
}

// textIsAtStake reports whether the two sides differ on what text may hold.
func (x *exchange) textIsAtStake() bool {
	if !x.writer.hasSubject() || !x.reader.hasSubject() {
		return false
	}
	from, to := x.writer.subject(), x.reader.subject()
	return from.Type.Kind != to.Type.Kind || from.UncheckedUTF8 != to.UncheckedUTF8
}
