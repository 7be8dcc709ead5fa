package parse

import (
	"strings"
	"unicode/utf8"
)

// respell puts a stand-in wherever the parser may refuse or misread what protoc
// accepts: for strings, floats, keywords that serve as names, # comments and
// bytes that are not UTF-8. What protoc refuses is left for the parser to report.
//
// Every offset stays as it is. So the parser finds the structure in the result,
// and the reader takes each name and value from the same place in the file.
func respell(text string) string {
	r := respeller{text: text}
	r.result.Grow(len(text))
	for start := blankEnd(text, 0); start < len(text); {
		end := r.token(start)
		r.place.pass(text[start])
		start = blankEnd(text, end)
	}
	r.keepUpTo(len(text))
	return withoutInvalidBytes(r.result.String())
}

// respeller writes the result of respell from left to right.
type respeller struct {
	text   string
	result strings.Builder
	place  place
}

func (r *respeller) keepUpTo(offset int) { r.result.WriteString(r.text[r.result.Len():offset]) }

// replace puts a stand-in at start, and fills up to end with spaces.
func (r *respeller) replace(start, end int, standIn string) {
	r.keepUpTo(start)
	r.result.WriteString(standIn)
	r.result.WriteString(strings.Repeat(" ", end-r.result.Len()))
}

// token respells the token at start if it must, and returns the offset after it.
func (r *respeller) token(start int) int {
	switch c := r.text[start]; {
	case isQuote(c):
		return r.stringLiterals(start)
	case startsNumber(r.text, start):
		return r.number(start)
	case c == '#' && r.place.inValue == 1:
		return r.hashComment(start)
	}
	end := tokenEnd(r.text, start)
	word := r.text[start:end]
	switch {
	case r.place.pastNames || !shapesDeclarations(word):
	case !r.place.isKeyword(word, r.text[end:]):
		r.replace(start, start+1, "_")
	case r.place.tokens == 0:
		r.place.keyword = word
	}
	return end
}

func (r *respeller) number(start int) int {
	end := numberEnd(r.text, start)
	if isFloatLiteral(r.text[start:end]) {
		r.replace(start, end, strings.Repeat("0", end-start))
	}
	return end
}

// stringLiterals gives adjacent strings one stand-in.
func (r *respeller) stringLiterals(start int) int {
	value, end := readStrings(r.text, start)
	if end == start {
		return stringEnd(r.text, start)
	}
	_, isKnownEdition := editions[value]
	switch {
	case r.place.keyword == "reserved":
		// The parser wants a name here to be an identifier, and none fits in the place of "".
		r.replace(start, end, "-0")
	case isKnownEdition && (r.place.keyword == "syntax" || r.place.keyword == "edition"):
		r.replace(start, end, `"`+value+`"`) // This is the one value that the parser needs.
	case strings.HasPrefix(r.text[end:], `"`):
		r.replace(start, end, `''`) // To the parser, three quotes in a row open a string of many lines.
	default:
		r.replace(start, end, emptyString)
	}
	return end
}

// emptyString is the usual stand-in for a string.
const emptyString = `""`

// hashComment blanks a comment of the text format. protoc joins the tokens of an
// option's value into one line before it reads them, so the comment runs to the
// brace that closes the value.
func (r *respeller) hashComment(start int) int {
	open := 0
	for at := start; at < len(r.text); {
		end := tokenEnd(r.text, at)
		switch c := r.text[at]; {
		case c == '}' && open == 0:
			r.replace(start, at, "")
			return at
		case c == '}':
			open--
		case c == '{':
			open++
		case isQuote(c):
			if _, ok := unquote(r.text[at:end]); !ok {
				return end // A lone apostrophe must not hide the declarations after it.
			}
		}
		at = blankEnd(r.text, end)
	}
	return len(r.text)
}

// withoutInvalidBytes puts a question mark for each byte that is not UTF-8, such
// as Latin-1 in a comment.
func withoutInvalidBytes(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	valid := []byte(text)
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			valid[i] = '?'
		}
	}
	return string(valid)
}
