package lockfile

import (
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// line reads the words of one fact. The first fault sticks and later reads
// return zero values, so a caller checks once, with finish.
type line struct {
	rest string
	pos  shape.Pos
	pkg  shape.Name
	err  error
	// editions is set if a location says that the source is in an edition.
	editions bool
	// inOneof is set if a location says that the field is alone in a oneof.
	inOneof bool
}

func (l *line) fail(format string, args ...any) {
	if l.err == nil {
		l.err = shape.Errorf(l.pos, format, args...)
	}
	l.rest = ""
}

func (l *line) expected(what, found string) {
	if found == "" {
		l.fail("expected %s, but the line ends", what)
	} else {
		l.fail("expected %s, found %.60q", what, found)
	}
}

// finish returns the line's fault. Words that are left over are one.
func (l *line) finish() error {
	if word := l.peek(); word != "" {
		l.fail("unexpected %.60q", word)
	}
	return l.err
}

func (l *line) isBlankOrComment() bool {
	return l.rest == "" || l.rest[0] == '#' || strings.HasPrefix(l.rest, "//")
}

func (l *line) skipSpaces() {
	for l.rest != "" && (l.rest[0] == ' ' || l.rest[0] == '\t') {
		l.rest = l.rest[1:]
	}
}

// peek returns the next word. A parenthesis is a word, and a word ends after
// "=", so that an attribute's key and value are read apart.
func (l *line) peek() string {
	l.skipSpaces()
	for i := range len(l.rest) {
		switch l.rest[i] {
		case ' ', '\t', '(', ')':
			return l.rest[:max(i, 1)]
		case '=':
			return l.rest[:i+1]
		}
	}
	return l.rest
}

func (l *line) word() string {
	word := l.peek()
	l.rest = l.rest[len(word):]
	return word
}

// take consumes the next word if it is the given one.
func (l *line) take(word string) bool {
	l.skipSpaces()
	// Most calls do not match, and the first byte shows that cheaply.
	if l.rest == "" || l.rest[0] != word[0] || l.peek() != word {
		return false
	}
	l.rest = l.rest[len(word):]
	return true
}

func (l *line) expect(word string) {
	if !l.take(word) {
		l.expected(strconv.Quote(word), l.peek())
	}
}

func (l *line) atQuote() bool { return strings.HasPrefix(l.peek(), `"`) }

func (l *line) quoted() string {
	if !l.atQuote() {
		l.expected("text in double quotes", l.peek())
		return ""
	}
	literal, err := strconv.QuotedPrefix(l.rest)
	if err != nil {
		l.fail("malformed quoted text")
		return ""
	}
	l.rest = l.rest[len(literal):]
	text, _ := strconv.Unquote(literal) // QuotedPrefix has validated it.
	return text
}

func (l *line) number() int32 {
	word := l.word()
	n, err := strconv.ParseInt(word, 10, 32)
	if err != nil {
		l.expected("a number", word)
	}
	return int32(n)
}

func (l *line) numberRange() shape.Range {
	r := shape.Range{Low: l.number()}
	r.High = r.Low
	if l.take("to") {
		r.High = l.number()
	}
	if r.High < r.Low {
		l.fail("the range ends before it starts")
	}
	return r
}

func (l *line) identifier() string {
	word := l.word()
	if !isDottedName(word) || strings.Contains(word, ".") {
		l.expected("a name", word)
	}
	return word
}

// ref reads a name that is relative to the package unless it starts with a dot.
func (l *line) ref() shape.Name { return l.resolve(l.word()) }

func (l *line) resolve(word string) shape.Name {
	name, absolute := strings.CutPrefix(word, ".")
	if !isDottedName(name) {
		l.expected("a name", word)
	}
	if absolute {
		return shape.Name(name)
	}
	return l.pkg.Append(name)
}

// declared reads the name of something that the package itself declares.
func (l *line) declared() shape.Name {
	name := l.ref()
	l.requireInPackage(name)
	return name
}

func (l *line) requireInPackage(name shape.Name) {
	if _, ok := name.Within(l.pkg); !ok {
		l.fail("%s is not in package %s", name, l.pkg)
	}
}

// isDottedName reports whether text is one or more identifiers, joined by dots.
func isDottedName(text string) bool {
	const lowerCaseBit = 0x20
	atStart := true // Of an identifier.
	for _, c := range []byte(text) {
		switch lower := c | lowerCaseBit; {
		case c == '_' || 'a' <= lower && lower <= 'z':
			atStart = false
		case atStart:
			return false
		case c == '.':
			atStart = true
		case c < '0' || c > '9':
			return false
		}
	}
	return !atStart
}

// isHyphenatedName is isDottedName for names that may also have hyphens.
func isHyphenatedName(text string) bool {
	return isDottedName(strings.ReplaceAll(text, "-", "_"))
}
