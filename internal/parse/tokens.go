package parse

import "strings"

// This file finds where the tokens of .proto text end, without the parser.

// blankEnd returns the offset after the white space and comments at i. A comment
// that is not closed is left for the parser to refuse.
func blankEnd(text string, i int) int {
	for ; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n', '\f', '\v':
		case '/':
			end := commentEnd(text, i)
			if end == i || isUnclosedComment(text[i:end]) {
				return i
			}
			i = end - 1
		default:
			return i
		}
	}
	return i
}

func isUnclosedComment(comment string) bool {
	return comment[1] == '*' && !strings.HasSuffix(comment[2:], "*/")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// tokenEnd returns the offset after the token that starts at i.
func tokenEnd(text string, i int) int {
	switch c := text[i]; {
	case c == '"' || c == '\'':
		return stringEnd(text, i)
	case c == '/':
		return max(commentEnd(text, i), i+1)
	case isWordByte(c):
		for i+1 < len(text) && isWordByte(text[i+1]) {
			i++
		}
	}
	return i + 1
}

// startsNumber reports whether a number starts at i. A point that follows a word
// belongs to a dotted name.
func startsNumber(text string, i int) bool {
	if text[i] != '.' {
		return isDigit(text[i])
	}
	followsWord := i > 0 && isWordByte(text[i-1])
	return !followsWord && i+1 < len(text) && isDigit(text[i+1])
}

// numberEnd returns the offset after the number that starts at i, and after any
// letters and points that cling to it.
func numberEnd(text string, i int) int {
	for i++; i < len(text); i++ {
		c := text[i]
		signsExponent := (c == '+' || c == '-') && (text[i-1] == 'e' || text[i-1] == 'E')
		if !isWordByte(c) && c != '.' && !signsExponent {
			break
		}
	}
	return i
}

// withoutBlanks joins the tokens of a name.
func withoutBlanks(name string) string {
	mayBeBlank := func(r rune) bool { return r <= ' ' || r == '/' || r > '~' }
	if !strings.ContainsFunc(name, mayBeBlank) {
		return name
	}
	var joined strings.Builder
	for start := blankEnd(name, 0); start < len(name); {
		end := tokenEnd(name, start)
		if name[start] <= '~' { // The parser also takes some characters beyond ASCII for blanks.
			joined.WriteString(name[start:end])
		}
		start = blankEnd(name, end)
	}
	return joined.String()
}

func isWordByte(c byte) bool {
	const lowerCaseBit = 0x20
	lower := c | lowerCaseBit
	return c == '_' || isDigit(c) || 'a' <= lower && lower <= 'z'
}

// commentEnd returns the offset after the comment that starts at i, or i if
// none does. A line comment ends before its newline.
func commentEnd(text string, i int) int {
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, "//"):
		if n := strings.IndexByte(rest, '\n'); n >= 0 {
			return i + n
		}
	case strings.HasPrefix(rest, "/*"):
		if n := strings.Index(rest[2:], "*/"); n >= 0 {
			return i + n + 4
		}
	default:
		return i
	}
	return len(text)
}

// stringEnd returns the offset after the string literal that starts at i.
func stringEnd(text string, i int) int {
	for j := i + 1; j < len(text); j++ {
		switch text[j] {
		case '\\':
			j++
		case text[i]:
			return j + 1
		}
	}
	return len(text)
}
