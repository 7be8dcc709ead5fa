package parse

import (
	"strings"

	"github.com/bufbuild/protocompile/experimental/token/keyword"
)

// annotationsEnd returns the offset of the semicolon after custom options of the
// plainest form at i, such as [(google.api.field_behavior) = REQUIRED]. For
// anything else it returns i, which leaves the text to the parser.
func annotationsEnd(text string, i int) int {
	s := annotationScanner{text: text, at: i}
	if !s.sign("[") || !s.option() {
		return i
	}
	for s.sign(",") {
		if !s.option() {
			return i
		}
	}
	if !s.sign("]") || !strings.HasPrefix(text[s.at:], ";") {
		return i
	}
	return s.at
}

// annotationScanner steps over tokens. Each method reports whether it found what
// it is named for.
type annotationScanner struct {
	text string
	at   int
}

// option steps over (NAME.NAME).NAME = VALUE, with any number of dotted parts.
func (s *annotationScanner) option() bool {
	hasName := s.sign("(") && s.take(isPlainName) && s.dottedParts() && s.sign(")") && s.dottedParts()
	return hasName && s.sign("=") && (s.take(isPlainName) || s.sign(emptyString))
}

func (s *annotationScanner) dottedParts() bool {
	for s.sign(".") {
		if !s.take(isPlainName) {
			return false
		}
	}
	return true
}

func (s *annotationScanner) sign(want string) bool {
	return s.take(func(token string) bool { return token == want })
}

// take steps over the next token if it fits.
func (s *annotationScanner) take(fits func(token string) bool) bool {
	if s.at == len(s.text) {
		return false
	}
	end := tokenEnd(s.text, s.at)
	if !fits(s.text[s.at:end]) {
		return false
	}
	s.at = blankEnd(s.text, end)
	return true
}

// isPlainName excludes the names of the options that reach the wire.
func isPlainName(token string) bool {
	isName := isWordByte(token[0]) && !isDigit(token[0]) && keyword.Lookup(token) == keyword.Unknown
	return isName && optionHomes[wireOption(token)] == nil
}
