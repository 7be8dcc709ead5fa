package compat

import (
	"fmt"
	"strings"
)

// Verdict says how badly a change hurts a peer. Worse is greater.
type Verdict uint8

const (
	// Safe means that every value that both sides know survives.
	Safe Verdict = iota
	// Risky means that some values do not survive, or only on a condition that the
	// schema cannot show.
	Risky
	// Breaking means that an ordinary value is lost, misread or refused, or
	// that a call fails.
	Breaking
)

func (v Verdict) String() string { return [...]string{"safe", "risky", "breaking"}[v] }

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
names:
	for name := range strings.SplitSeq(list, ",") {
		for _, e := range AllEncodings() {
			if strings.TrimSpace(name) == e.String() {
				chosen[e] = true
				continue names
			}
		}
		return nil, fmt.Errorf("unknown encoding %q: choose from binary, json and strict-json", name)
	}
	var set Encodings
	for _, e := range AllEncodings() {
		if chosen[e] {
			set = append(set, e)
		}
	}
	return set, nil
}

// Direction says who writes and who reads.
type Direction uint8

const (
	// OldToNew is an old writer and a new reader.
	OldToNew Direction = iota
	// NewToOld is a new writer and an old reader.
	NewToOld
	// Latent is neither: these two sides agree, but the change opens the way
	// to a later break, or hurts a third party.
	Latent

	directionCount = iota
)

func (d Direction) String() string { return [...]string{"old to new", "new to old", "latent"}[d] }

// Impact is a verdict for each encoding and direction.
type Impact [encodingCount][directionCount]Verdict

// On returns the verdict for one encoding, over all directions.
func (i Impact) On(e Encoding) Verdict { return max(i[e][OldToNew], i[e][NewToOld], i[e][Latent]) }

// Worst returns the worst verdict among the encodings.
func (i Impact) Worst(encodings Encodings) Verdict {
	worst := Safe
	for _, e := range encodings {
		worst = max(worst, i.On(e))
	}
	return worst
}

// Toward returns the worst verdict in one direction among the encodings.
func (i Impact) Toward(d Direction, encodings Encodings) Verdict {
	worst := Safe
	for _, e := range encodings {
		worst = max(worst, i[e][d])
	}
	return worst
}

// usual is the worst verdict under the default encodings.
func (i Impact) usual() Verdict { return max(i.On(Binary), i.On(JSON)) }

// Hurts returns the impact of a change that shows in one direction. What hurts
// a lenient JSON reader hurts a strict one too.
func Hurts(d Direction, binary, json Verdict) (i Impact) {
	i[Binary][d], i[JSON][d], i[StrictJSON][d] = binary, json, json
	return i
}

func hurtsBothWays(binary, json Verdict) Impact {
	return Hurts(OldToNew, binary, json).and(Hurts(NewToOld, binary, json))
}

// unknownToReader is the impact of an element that only the writer knows.
func unknownToReader(d Direction) (i Impact) {
	i[StrictJSON][d] = Risky
	return i
}

func (i Impact) and(other Impact) Impact {
	for e := range i {
		for d := range i[e] {
			i[e][d] = max(i[e][d], other[e][d])
		}
	}
	return i
}

// RiskyIf turns a condition into a verdict.
func RiskyIf(condition bool) Verdict {
	if condition {
		return Risky
	}
	return Safe
}

func breakingIf(condition bool) Verdict { return 2 * RiskyIf(condition) }
