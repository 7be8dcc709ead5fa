package parse

import (
	"fmt"
	"strings"
)

// refuseStray refuses a token that can start no declaration where one must start.
// The parser passes over a run of three or more, such as the ======= of a merge
// conflict. rest is the text from the token on.
func (p *place) refuseStray(rest string) error {
	if p.tokens == 0 && isStray(rest) {
		return fmt.Errorf("syntax error: unexpected %q where a declaration should start", rest[0])
	}
	return nil
}

// isStray reports whether text starts with a token that starts no declaration.
func isStray(text string) bool {
	c := text[0]
	if isWordByte(c) {
		return isDigit(c)
	}
	// These may start one, or else get a better message from the parser: an
	// unmatched bracket, an open comment and what is not ASCII.
	leftToParser := strings.IndexByte(";.({})]", c) >= 0 || strings.HasPrefix(text, "/*") || c > '~'
	return !leftToParser
}
