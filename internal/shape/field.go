package shape

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Bounds on field numbers.
const (
	MaxFieldNumber = 1<<29 - 1
	// MaxMessageSetNumber applies to the extensions of a MessageSet.
	MaxMessageSetNumber = math.MaxInt32 - 1
)

// RuntimeNumbers are the field numbers that protobuf keeps for itself.
var RuntimeNumbers = Range{19000, 19999}

// Cardinality says how many values a field holds, and how absence shows.
type Cardinality uint8

const (
	// Implicit is one value whose zero is not sent.
	Implicit Cardinality = iota
	// Optional is one value with explicit presence.
	Optional
	// Required is one value without which the message is refused.
	Required
	// Repeated is a list.
	Repeated
	// Map is a map from Field.Key to Field.Type.
	Map
)

// Singular reports whether a field holds at most one value.
func (c Cardinality) Singular() bool { return c <= Required }

// Field is the shape of a field or an extension.
type Field struct {
	// Name of an extension is its full name in brackets, as JSON writes it.
	Name     string
	JSONName string
	Number   int32
	// Oneof is the lowest number in the field's oneof. It is zero outside a
	// oneof, and in a oneof of one, which excludes nothing.
	Oneof int32
	// Type of a map is that of its values.
	Type          Type
	Key           Kind
	Cardinality   Cardinality
	Packed        bool
	Delimited     bool
	UncheckedUTF8 bool
	// Default is what an unset field reads as, in the form that
	// CanonicalDefault returns.
	Default string
	// Package declares the extension. It is empty for ordinary fields.
	Package Name

	Pos Pos
	// AloneInOneof is set in a oneof of one. Like Pos it only serves diagnostics.
	AloneInOneof bool
}

// ExtensionName returns the Field.Name of the extension with the given name.
func ExtensionName(name Name) string { return "[" + string(name) + "]" }

// IsExtension reports whether f was declared in an extend block.
func (f *Field) IsExtension() bool { return strings.HasPrefix(f.Name, "[") }

// FullName returns the name of f as a member of owner.
func (f *Field) FullName(owner Name) Name {
	if f.IsExtension() {
		return Name(f.Name[1 : len(f.Name)-1])
	}
	return owner.Append(f.Name)
}

// Home returns the package that declares f, given that of its message.
func (f *Field) Home(messagePackage Name) Name {
	if f.IsExtension() {
		return f.Package
	}
	return messagePackage
}

// Spellings returns the keys under which a JSON parser accepts f.
func (f *Field) Spellings() []string {
	if f.JSONName == f.Name {
		return []string{f.Name}
	}
	return []string{f.Name, f.JSONName}
}

// SameShape reports whether the two have the same wire facts.
func (f *Field) SameShape(other *Field) bool {
	mine, theirs := *f, *other
	mine.Pos = Pos{}
	theirs.Pos = Pos{}
	mine.AloneInOneof = theirs.AloneInOneof
	return mine == theirs
}

// Normalize clears the settings that have no effect on a field of this type
// and cardinality, so that every spelling of one behaviour has the same facts.
func (f *Field) Normalize() {
	kind := f.Type.Kind
	if kind == MessageKind && f.Cardinality == Implicit {
		f.Cardinality = Optional
	}
	f.Packed = f.Packed && f.Cardinality == Repeated && kind.Packable()
	f.Delimited = f.Delimited && f.Cardinality != Map && (kind == MessageKind || kind == ExternalKind)
	f.UncheckedUTF8 = f.UncheckedUTF8 && f.HoldsText()
}

// HoldsText reports whether f has string keys or values.
func (f *Field) HoldsText() bool { return f.Type.Kind == String || f.Key == String }

// TypeText spells the cardinality and type much as a .proto file would.
func (f *Field) TypeText() string {
	switch {
	case f.Cardinality == Map:
		return fmt.Sprintf("map<%s, %s>", f.Key, f.Type)
	case f.Cardinality == Repeated:
		return "repeated " + f.Type.String()
	case f.Cardinality == Required:
		return "required " + f.Type.String()
	case f.Cardinality == Optional && f.Type.Kind != MessageKind:
		return "optional " + f.Type.String()
	}
	return f.Type.String()
}

// IsInOneof reports whether the field is known to be declared in a oneof.
func (f *Field) IsInOneof() bool { return f.Oneof != 0 || f.AloneInOneof }

// String spells every fact of f but its oneof, much as a .proto file would.
func (f *Field) String() string {
	text := fmt.Sprintf("%s %s = %d", f.TypeText(), f.Name, f.Number)
	if options := f.Options(); options != nil {
		text += " [" + strings.Join(options, ", ") + "]"
	}
	return text
}

// Options spells the facts that a .proto file would put in brackets.
func (f *Field) Options() []string {
	var options []string
	if f.JSONName != DefaultJSONName(f.Name) {
		options = append(options, "json_name = "+strconv.Quote(f.JSONName))
	}
	if f.Default != "" {
		options = append(options, "default = "+f.DefaultText())
	}
	if f.Expanded() {
		options = append(options, "packed = false")
	}
	if f.Delimited {
		options = append(options, "delimited")
	}
	if f.UncheckedUTF8 {
		options = append(options, "unchecked-utf8")
	}
	return options
}

// Expanded reports whether f is a list that could be packed and is not.
func (f *Field) Expanded() bool {
	return f.Cardinality == Repeated && f.Type.Kind.Packable() && !f.Packed
}

// DefaultJSONName returns the JSON key of a field that sets no json_name.
func DefaultJSONName(name string) string {
	if !strings.Contains(name, "_") || name[0] == '[' {
		return name
	}
	key := make([]byte, 0, len(name))
	upper := false
	for _, c := range []byte(name) {
		if c == '_' {
			upper = true
			continue
		}
		if upper && 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		key = append(key, c)
		upper = false
	}
	return string(key)
}
