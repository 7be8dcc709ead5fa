package parse

import (
	"fmt"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/textfile"
)

// Limits on one .proto file. The parser recurses on brackets and on the words
// of a declaration, and Go cannot recover from a stack overflow, so they are
// enforced before it runs.
const (
	MaxFileSize = 16 * textfile.MiB
	// MaxNesting counts open brackets of every kind.
	MaxNesting = 100
	// MaxDeclarationTokens counts the tokens between two of "; , { }".
	MaxDeclarationTokens = 10_000
)

var (
	errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize/textfile.MiB)
	errTooDeep  = fmt.Errorf("brackets nest deeper than the limit of %d", MaxNesting)
	errTooLong  = fmt.Errorf("a declaration is longer than the limit of %d tokens", MaxDeclarationTokens)
)

// checkLimits returns the offset at which text passes a limit, and which.
func checkLimits(text string) (int, error) {
	if len(text) > MaxFileSize {
		return 0, errTooLarge
	}
	var open []byte
	tokens := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case ' ', '\t', '\r', '\n':
			continue
		case '/':
			if end := commentEnd(text, i); end > i {
				i = end - 1
				continue
			}
		case '"', '\'':
			i = stringEnd(text, i) - 1
		case '{', '[', '(', '<':
			if open = append(open, closers[c]); len(open) > MaxNesting {
				return i, errTooDeep
			}
		case '}', ']', ')', '>':
			// A closer of the wrong kind closes nothing, for the parser or here.
			if last := len(open) - 1; last >= 0 && open[last] == c {
				open = open[:last]
			}
		default:
			for isWordByte(c) && i+1 < len(text) && isWordByte(text[i+1]) {
				i++
			}
		}
		if c := text[i]; c == ';' || c == ',' || c == '{' || c == '}' {
			tokens = 0
		} else if tokens++; tokens > MaxDeclarationTokens {
			return i, errTooLong
		}
	}
	return 0, nil
}

var closers = [256]byte{'{': '}', '[': ']', '(': ')', '<': '>'}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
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
