package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// element is one value of a field, or the payload of an rpc.
type element struct {
	shape.Type
	closed    bool
	delimited bool
}

func unnamedElement(kind shape.Kind) element { return element{Type: shape.Type{Kind: kind}} }

func elementOf(c *shape.Contract, t shape.Type, delimited bool) element {
	e := element{Type: t, delimited: delimited}
	if enum := c.Enum(t.Name); t.Kind == shape.EnumKind && enum != nil {
		e.closed = enum.Closed
	}
	return e
}

// reading is what becomes of a value that one side writes and the other reads:
// a verdict, with its reason unless it is safe.
type reading struct {
	verdict Verdict
	reason  string
}

func risky(format string, args ...any) reading { return reading{Risky, fmt.Sprintf(format, args...)} }

func breaking(format string, args ...any) reading {
	return reading{Breaking, fmt.Sprintf(format, args...)}
}

// framing is how a value is laid out in binary. Types with one wire type but
// different framings parse each other's bytes, and get the wrong value.
type framing uint8

const (
	plainVarint framing = iota
	zigzagVarint
	integer32
	float32Bits
	integer64
	float64Bits
	lengthPrefixed
	group
)

var wireTypes = [...]string{
	plainVarint:    "a varint",
	zigzagVarint:   "a varint",
	integer32:      "4 bytes",
	float32Bits:    "4 bytes",
	integer64:      "8 bytes",
	float64Bits:    "8 bytes",
	lengthPrefixed: "length-prefixed bytes",
	group:          "a group",
}

func (f framing) wireType() string { return wireTypes[f] }

func (e element) framing() framing {
	switch e.Kind {
	case shape.Sint32, shape.Sint64:
		return zigzagVarint
	case shape.Fixed32, shape.Sfixed32:
		return integer32
	case shape.Fixed64, shape.Sfixed64:
		return integer64
	case shape.Float:
		return float32Bits
	case shape.Double:
		return float64Bits
	case shape.String, shape.Bytes, shape.MessageKind:
		if e.delimited {
			return group
		}
		return lengthPrefixed
	default:
		return plainVarint
	}
}

// readBinary is the binary type table: what becomes of a value that is written
// as w and read as r. Two messages or two enums are left to their structure.
func readBinary(w, r element) reading {
	written, read := w.framing(), r.framing()
	switch {
	case written.wireType() != read.wireType():
		return breaking("In binary one side sends %s and the other expects %s, so the value is dropped.",
			min(written, read).wireType(), max(written, read).wireType())
	case written != read && max(written, read) == zigzagVarint:
		return breaking("In binary only one side uses zigzag encoding, " +
			"so ordinary numbers are misread: 1 as -1, or as 2.")
	case written != read:
		return breaking("In binary the bits of an integer are read as a float, and the reverse.")
	case w.Kind == r.Kind:
		return reading{}
	case written == lengthPrefixed:
		return readLengthPrefixed(w.Kind, r.Kind)
	case r.Kind == shape.Bool:
		return risky("In binary every value but zero is read as true.")
	case r.closed:
		return risky("In binary the closed enum drops a number that it does not list.")
	case !fits(w.Kind, r.Kind):
		return risky("In binary %s is read as another number.", beyond(w.Kind, r.Kind))
	}
	return reading{}
}

func readLengthPrefixed(w, r shape.Kind) reading {
	switch {
	case w == shape.String && r == shape.Bytes:
		return reading{}
	case w == shape.Bytes && r == shape.String:
		return risky("In binary the side that reads a string refuses or mangles bytes that are not UTF-8.")
	case w == shape.Bytes || r == shape.Bytes:
		return risky("Binary holds only while the bytes are exactly that message, encoded.")
	}
	return breaking("In binary text is parsed as a message and refused, and a message is read as garbled text.")
}

// fits reports whether r can hold every number that w can. An enum is an int32.
func fits(w, r shape.Kind) bool {
	switch {
	case w == shape.Bool || w == r:
		return true
	case r.IsFloat():
		return r == shape.Double && w.Bits() == 32
	case w.IsFloat():
		return false
	case w.IsUnsigned() == r.IsUnsigned():
		return w.Bits() <= r.Bits()
	}
	return w.IsUnsigned() && w.Bits() < r.Bits()
}

// beyond names the numbers of w that r cannot hold.
func beyond(w, r shape.Kind) string {
	switch {
	case r.IsFloat():
		return fmt.Sprintf("a number past the precision or range of %s", r)
	case w.IsFloat():
		return "a fraction or a number out of range"
	case r.IsUnsigned() && !w.IsUnsigned() && w.Bits() > r.Bits():
		return "a negative number or one past 32 bits"
	case r.IsUnsigned() && !w.IsUnsigned():
		return "a negative number"
	case w.Bits() > r.Bits():
		return "a number past 32 bits"
	}
	return fmt.Sprintf("a number of 2^%d or more", r.Bits()-1)
}
