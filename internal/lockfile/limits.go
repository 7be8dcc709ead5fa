package lockfile

import (
	"fmt"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Limits bound what untrusted text can grow into once it is read and judged: a
// package's name is copied into each of its types, a file's name into each
// finding, and a witness needs a descriptor for each part of a name.
//
// Every limit applies, so none may be left zero.
type Limits struct {
	// Facts counts the lines that are neither blank nor comments.
	Facts int
	// NameLength, in bytes, and NameParts apply to a name as it is written.
	NameLength, NameParts int
	// LocationLength is that of a whole location comment, in bytes.
	LocationLength int
}

// LimitError says which of the Limits a text has passed.
type LimitError string

func (e LimitError) Error() string { return string(e) }

func limitErrorf(format string, args ...any) error { return LimitError(fmt.Sprintf(format, args...)) }

// ParseWithin is Parse for untrusted text. It stops with a LimitError at the
// first line that passes a limit, before it keeps anything of that line.
func ParseWithin(file, text string, limits Limits) (*shape.Contract, error) {
	r := reader{limiter: &limiter{Limits: limits}}
	sections, err := r.read(file, text)
	if err != nil {
		return nil, err
	}
	return assemble(sections)
}

// limiter applies Limits to the lines of one text.
type limiter struct {
	Limits
	factsSeen int
}

// check takes a copy of the line, so the reader still finds all its words.
func (lim *limiter) check(l line) error {
	if l.isBlankOrComment() {
		if strings.HasPrefix(l.rest, locationPrefix) && len(l.rest) > lim.LocationLength {
			return limitErrorf("a source position is longer than the limit of %d bytes", lim.LocationLength)
		}
		return nil
	}
	lim.factsSeen++
	if lim.factsSeen > lim.Facts {
		return limitErrorf("the contract has more than the limit of %d facts", lim.Facts)
	}
	if lim.allowsName(l.rest) {
		return nil // If the whole line is within the limits, so is each word.
	}
	// In every kind of fact, the names come before any quoted text.
	for l.peek() != "" && !l.atQuote() {
		if word := l.word(); !lim.allowsName(word) {
			const format = "the name %.100q is past the limit of %d bytes or %d parts"
			return limitErrorf(format, word, lim.NameLength, lim.NameParts)
		}
	}
	return nil
}

func (lim *limiter) allowsName(name string) bool {
	return len(name) <= lim.NameLength && strings.Count(name, ".") < lim.NameParts
}
