package parse

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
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

// limiter follows the tokens of a file.
type limiter struct {
	open   []byte
	tokens int
}

var closers = [256]byte{'{': '}', '[': ']', '(': ')', '<': '>'}

// next takes the first byte of a token.
func (l *limiter) next(c byte) error {
	// A closer of the wrong kind closes nothing, for the parser or here.
	if last := len(l.open) - 1; closers[c] != 0 {
		if l.open = append(l.open, closers[c]); len(l.open) > MaxNesting {
			return errTooDeep
		}
	} else if last >= 0 && l.open[last] == c {
		l.open = l.open[:last]
	}
	if c == ';' || c == ',' || c == '{' || c == '}' {
		l.tokens = 0
	} else if l.tokens++; l.tokens > MaxDeclarationTokens {
		return errTooLong
	}
	return nil
}
