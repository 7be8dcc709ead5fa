package compat

import "github.com/wirefreeze/wirefreeze/internal/shape"

// form is what a value looks like in JSON.
type form uint8

const (
	numberForm form = iota
	boolForm
	textForm
	base64Form
	enumForm
	nullForm
	timestampForm
	durationForm
	fieldMaskForm
	messageForm
	anyForm
	structForm
	mapForm
	listForm
	listValueForm
	anythingForm
)

var formNames = [...]string{
	numberForm:    "a number",
	boolForm:      "true or false",
	textForm:      "text",
	base64Form:    "base64",
	enumForm:      "an enum name",
	nullForm:      "null",
	timestampForm: "an RFC 3339 time",
	durationForm:  `a duration such as "1.5s"`,
	fieldMaskForm: "comma-separated paths",
	messageForm:   "an object of fields",
	anyForm:       "an object with @type",
	structForm:    "any object",
	mapForm:       "an object of map entries",
	listForm:      "an array",
	listValueForm: "any array",
	anythingForm:  "any value",
}

func (f form) String() string { return formNames[f] }

var wellKnownForms = map[shape.Name]form{
	shape.NullValue: nullForm,
	shape.Timestamp: timestampForm,
	shape.Duration:  durationForm,
	shape.FieldMask: fieldMaskForm,
	shape.Any:       anyForm,
	shape.Struct:    structForm,
	shape.ListValue: listValueForm,
	shape.JSONValue: anythingForm,
}

// jsonValue is an element, a list or a map, as JSON sees it.
type jsonValue struct {
	form form
	// kind tells numbers apart.
	kind   shape.Kind
	closed bool
}

func (e element) json() jsonValue {
	v := jsonValue{kind: e.Kind, closed: e.closed}
	if wrapped, ok := shape.Wrapped(e.Name); ok {
		v.kind = wrapped
	}
	if own, ok := wellKnownForms[e.Name]; ok {
		v.form = own
		return v
	}
	switch v.kind {
	case shape.Bool:
		v.form = boolForm
	case shape.String:
		v.form = textForm
	case shape.Bytes:
		v.form = base64Form
	case shape.EnumKind:
		v.form = enumForm
	case shape.MessageKind:
		v.form = messageForm
	default:
		v.form = numberForm
	}
	return v
}

// byStructure reports whether JSON spells out the type's fields or values.
func (v jsonValue) byStructure() bool { return v.form == messageForm || v.form == enumForm }

// isQuoted reports whether ordinary values are written as JSON strings that say
// what they mean. Base64 is quoted too, but read as text it is another value.
func (v jsonValue) isQuoted() bool {
	switch v.form {
	case enumForm, timestampForm, durationForm, fieldMaskForm:
		return true
	default:
		return v.form == numberForm && v.kind.IsInteger() && v.kind.Bits() == 64
	}
}

// includes reports whether whatever is written as other is also a valid v.
func (v jsonValue) includes(other jsonValue) bool {
	switch v.form {
	case anythingForm:
		return true
	case structForm:
		return other.form == messageForm || other.form == anyForm || other.form == mapForm
	case listValueForm:
		return other.form == listForm
	case textForm:
		return other.isQuoted()
	default:
		return false
	}
}

// readJSON is the JSON type table: what becomes of a value that is written as
// w and read as r. Two messages or two enums are left to their structure.
func readJSON(w, r jsonValue) reading {
	switch {
	case w.form == numberForm && r.form == numberForm && !fits(w.kind, r.kind):
		return risky("In JSON %s is refused or rounded.", beyond(w.kind, r.kind))
	case w.form == r.form:
		return reading{}
	case w.form == enumForm && !w.closed && r.form == textForm:
		return risky("In JSON an open enum writes a value that it does not list as a number, which a string refuses.")
	case r.includes(w):
		return reading{}
	case w.includes(r) || w.form == textForm && r.form == numberForm:
		return risky("In JSON one side may write %s, and the other accepts only %s.", w.form, r.form)
	case w.form == numberForm && r.form == enumForm && w.kind.IsInteger() && w.kind.Bits() == 32:
		if r.closed || w.kind.IsUnsigned() {
			return risky("In JSON the enum does not accept every number.")
		}
		return reading{}
	}
	return breaking("In JSON one side has %s where the other has %s.", min(w.form, r.form), max(w.form, r.form))
}

// readJSONKey is the table for map keys, which JSON always quotes.
func readJSONKey(w, r shape.Kind) reading {
	switch {
	case r == shape.String:
		return reading{}
	case w == shape.String:
		return risky("In JSON a key that does not spell a value of type %s is refused.", r)
	}
	return readJSON(unnamedElement(w).json(), unnamedElement(r).json())
}
