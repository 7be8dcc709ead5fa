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

// limiter applies the limits to the tokens of a file, one by one.
type limiter struct {
	// open has the closer of each bracket that is open.
	open []byte
	// tokens counts those of the current declaration.
	tokens int
}

var closers = [256]byte{'{': '}', '[': ']', '(': ')', '<': '>'}

// next takes the first byte of a token.
func (l *limiter) next(c byte) error {
	switch last := len(l.open) - 1; {
	case closers[c] != 0:
		l.open = append(l.open, closers[c])
		if len(l.open) > MaxNesting {
			return errTooDeep
		}
	case last >= 0 && l.open[last] == c: // A closer of the wrong kind closes nothing, for the parser or here.
		l.open = l.open[:last]
	}
	if c == ';' || c == ',' || c == '{' || c == '}' {
		l.tokens = 0
		return nil
	}
	l.tokens++
	if l.tokens > MaxDeclarationTokens {
		return errTooLong
	}
	return nil
}
