package shape

// Kind is a scalar type, or the sort of named type.
type Kind uint8

// The zero Kind is no type: the key of a field that is not a map, or a name
// that has yet to be resolved.
const (
	Double Kind = iota + 1
	Float
	Int32
	Int64
	Uint32
	Uint64
	Sint32
	Sint64
	Fixed32
	Fixed64
	Sfixed32
	Sfixed64
	Bool
	String
	Bytes
	EnumKind
	MessageKind
	// ExternalKind is a message or an enum; with its file absent, nobody can
	// tell which.
	ExternalKind
)

var kindNames = [...]string{
	"", "double", "float", "int32", "int64", "uint32", "uint64", "sint32", "sint64",
	"fixed32", "fixed64", "sfixed32", "sfixed64", "bool", "string", "bytes", "enum", "message", "external",
}

func (k Kind) String() string { return kindNames[k] }

// ScalarKind returns the scalar type with the given keyword.
func ScalarKind(keyword string) (Kind, bool) {
	for k := Double; k <= Bytes; k++ {
		if kindNames[k] == keyword {
			return k, true
		}
	}
	return 0, false
}

// IsInteger reports whether k is one of the ten integer types.
func (k Kind) IsInteger() bool { return k >= Int32 && k <= Sfixed64 }

// IsFloat reports whether k is float or double.
func (k Kind) IsFloat() bool { return k == Float || k == Double }

// IsUnsigned reports whether k is an integer type without negative values.
func (k Kind) IsUnsigned() bool { return k == Uint32 || k == Uint64 || k == Fixed32 || k == Fixed64 }

// IsMapKey reports whether k may be the key of a map.
func (k Kind) IsMapKey() bool { return k >= Int32 && k <= String }

// Bits returns the width of a numeric type or an enum.
func (k Kind) Bits() int {
	switch k {
	case Double, Int64, Uint64, Sint64, Fixed64, Sfixed64:
		return 64
	default:
		return 32
	}
}

// Packable reports whether a list of k may be packed.
func (k Kind) Packable() bool { return k != String && k != Bytes && k != MessageKind }

// Type is a resolved type. Name is empty for scalars.
type Type struct {
	Kind Kind
	Name Name
}

func (t Type) String() string {
	if t.Name != "" {
		return string(t.Name)
	}
	return t.Kind.String()
}
