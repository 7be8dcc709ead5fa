package compat

import (
	"fmt"
	"strings"
)

// Encoding is a way of putting messages on the wire.
type Encoding uint8

const (
	// Binary is the protobuf wire format.
	Binary Encoding = iota
	// JSON is ProtoJSON, read by parsers that skip unknown keys and enum names.
	JSON
	// StrictJSON is ProtoJSON, read by parsers that refuse them.
	StrictJSON

	encodingCount = iota
)

// AllEncodings returns every encoding.
func AllEncodings() Encodings { return Encodings{Binary, JSON, StrictJSON} }

func (e Encoding) String() string { return [...]string{"binary", "json", "strict-json"}[e] }

// Encodings is a set of encodings, in order.
type Encodings []Encoding

func (es Encodings) String() string {
	names := make([]string, len(es))
	for i, e := range es {
		names[i] = e.String()
	}
	return strings.Join(names, ",")
}

// ParseEncodings reads a comma-separated list.
func ParseEncodings(list string) (Encodings, error) {
	var chosen [encodingCount]bool
	for name := range strings.SplitSeq(list, ",") {
		e, known := encodingNamed(strings.TrimSpace(name))
		if !known {
			return nil, fmt.Errorf("unknown encoding %q: choose from binary, json and strict-json", name)
		}
		chosen[e] = true
	}
	var set Encodings
	for _, e := range AllEncodings() {
		if chosen[e] {
			set = append(set, e)
		}
	}
	return set, nil
}

func encodingNamed(name string) (Encoding, bool) {
	for _, e := range AllEncodings() {
		if e.String() == name {
			return e, true
		}
	}
	return 0, false
}
