package parse

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/experimental/token/keyword"
)

// compacted is a file without what cannot reach the wire or be malformed: its
// comments, the white space that separates nothing, and plain annotations. They
// are most of a real file, and the parser's time goes by the token.
type compacted struct {
	text string
	// jumps has an entry for each place where text goes on after a cut.
	jumps []jump
}

type jump struct{ here, original int32 }

// original returns the offset in the file of an offset in the text.
func (c *compacted) original(offset int) int {
	i, exact := slices.BinarySearchFunc(c.jumps, int32(offset), func(j jump, offset int32) int { return cmp.Compare(j.here, offset) })
	if !exact {
		i--
	}
	if i < 0 {
		return offset
	}
	return offset + int(c.jumps[i].original-c.jumps[i].here)
}

// compact also enforces the limits. If the text passes one, it returns the
// offset at which it does.
func compact(text string) (c compacted, offset int, err error) {
	if len(text) > MaxFileSize {
		return c, 0, errTooLarge
	}
	// The parser overlooks a NUL in some places, and protoc refuses it in all.
	if at := strings.IndexByte(text, 0); at >= 0 {
		return c, at, errors.New("the file has a NUL byte: if it is UTF-16 without a byte order mark, save it as UTF-8")
	}
	// To protoc as well, such a comment hides all the declarations after it.
	if _, rest, ok := strings.Cut(strings.TrimSpace(text), "//"); ok && !strings.Contains(rest, "\n") && strings.Contains(rest, "\r") {
		return c, strings.Index(text, "//"), errors.New("lines end in CR alone, which does not end a comment: save the file with LF or CRLF")
	}
	var limits limiter
	kept := make([]byte, 0, len(text)/4)
	c.jumps = make([]jump, 0, len(text)/32)
	var last, before byte // The first bytes of the last two tokens.
	var declarations declarationGuard
	inOption := false
	for copied, i := 0, 0; ; {
		start := blankEnd(text, i)
		if before == '=' && isDigit(last) && !inOption {
			start = annotationsEnd(text, start)
		}
		if start > i || start == len(text) {
			kept = append(kept, text[copied:i]...)
			if start == len(text) {
				c.text = string(kept)
				return c, 0, nil
			}
			if i > 0 && !standApart(text[i-1], text[start]) {
				kept = append(kept, ' ')
			}
			c.jumps, copied = append(c.jumps, jump{int32(len(kept)), int32(start)}), start
		}
		if err := cmp.Or(limits.next(text[start]), declarations.next(text[start:], last)); err != nil {
			return c, start, err
		}
		i, last, before = tokenEnd(text, start), text[start], last
		inOption = inOption && last != ';' || text[start:i] == "option"
	}
}

// standApart reports whether two tokens, by the bytes that face each other, are
// the same two without a space between them.
func standApart(left, right byte) bool {
	const delimiters = ";,{}[]()"
	return strings.IndexByte(delimiters, left) >= 0 || strings.IndexByte(delimiters, right) >= 0 ||
		left == '=' && (isWordByte(right) || right == '"') || right == '=' && isWordByte(left)
}

// blankEnd returns the offset after the white space and comments at i. A comment
// that is not closed is left for the parser to refuse.
func blankEnd(text string, i int) int {
	for ; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n', '\f', '\v':
		case '/':
			end := commentEnd(text, i)
			comment := text[i:end]
			if end == i || comment[1] == '*' && !strings.HasSuffix(comment[2:], "*/") {
				return i
			}
			i = end - 1
		default:
			return i
		}
	}
	return i
}

// annotationsEnd returns the offset of the semicolon after custom options of the
// plainest form at i, such as [(google.api.field_behavior) = REQUIRED]. For
// anything else it returns i, and the parser has its say.
func annotationsEnd(text string, i int) int {
	at := i
	// take steps over the next token if it fits.
	take := func(fits func(token string) bool) bool {
		if at == len(text) || !fits(text[at:tokenEnd(text, at)]) {
			return false
		}
		at = blankEnd(text, tokenEnd(text, at))
		return true
	}
	sign := func(want string) bool { return take(func(token string) bool { return token == want }) }
	// The one custom option that reaches the wire is pb.enumvalue.json.
	isName := func(token string) bool {
		return isWordByte(token[0]) && !isDigit(token[0]) && token != "pb" && keyword.Lookup(token) == keyword.Unknown
	}
	isText := func(token string) bool {
		return len(token) > 1 && token[0] == '"' && token[len(token)-1] == '"' &&
			!strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' })
	}
	rest := func() bool {
		for sign(".") {
			if !take(isName) {
				return false
			}
		}
		return true
	}
	for more := sign("["); more; more = sign(",") {
		if isPlain := sign("(") && take(isName) && rest() && sign(")") && rest() && sign("=") && (take(isName) || take(isText)); !isPlain {
			break
		}
		if sign("]") {
			if strings.HasPrefix(text[at:], ";") {
				return at
			}
			break
		}
	}
	return i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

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

func isWordByte(c byte) bool {
	return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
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
