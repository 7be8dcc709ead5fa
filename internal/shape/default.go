package shape

import (
	"errors"
	"math"
	"strconv"
)

// CanonicalDefault returns the one spelling of a default value, and whether
// text is a value of that kind. Integers are decimal, an enum value is its
// number, text and bytes stand unquoted, and every type's zero is "".
func CanonicalDefault(kind Kind, text string) (string, bool) {
	var err error
	switch {
	case text == "" || kind == String || kind == Bytes || kind == ExternalKind:
		return text, true
	case kind == MessageKind:
		return "", false
	case kind == Bool && text == "false":
		return "", true
	case kind == Bool:
		return text, text == "true"
	case kind.IsFloat():
		text, err = canonicalFloat(text, kind.Bits())
	case kind.IsUnsigned():
		var n uint64
		n, err = strconv.ParseUint(text, 10, kind.Bits())
		text = strconv.FormatUint(n, 10)
	default:
		var n int64
		n, err = strconv.ParseInt(text, 10, kind.Bits())
		text = strconv.FormatInt(n, 10)
	}
	if text == "0" {
		text = ""
	}
	return text, err == nil
}

func canonicalFloat(text string, bits int) (string, error) {
	if text == "-nan" {
		return "nan", nil
	}
	f, err := strconv.ParseFloat(text, bits)
	switch {
	case err != nil && !errors.Is(err, strconv.ErrRange): // Compilers round an overflow to infinity.
		return "", err
	case math.IsNaN(f):
		return "nan", nil
	case math.IsInf(f, 1):
		return "inf", nil
	case math.IsInf(f, -1):
		return "-inf", nil
	case f == math.Trunc(f) && math.Abs(f) < 1e15:
		return strconv.FormatFloat(f, 'f', -1, bits), nil
	}
	return strconv.FormatFloat(f, 'g', -1, bits), nil
}

// DefaultText spells the default as a literal, zero included.
func (f *Field) DefaultText() string {
	switch kind := f.Type.Kind; {
	case kind == String || kind == Bytes || kind == ExternalKind:
		return strconv.Quote(f.Default)
	case f.Default != "":
		return f.Default
	case kind == Bool:
		return "false"
	}
	return "0"
}

// DefaultNumber returns the default of a field of enum type.
func (f *Field) DefaultNumber() int32 {
	n, _ := strconv.ParseInt(f.Default, 10, 32) // "" is zero.
	return int32(n)
}
