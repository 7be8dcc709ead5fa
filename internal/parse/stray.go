package parse

import (
	"fmt"
	"strings"
)

// declarationGuard refuses a token that can start no declaration where one must
// start. The parser passes over a run of three or more, such as the ======= of a
// merge conflict.
type declarationGuard struct {
	inDeclaration bool
	// inValue counts the open braces of an option's value.
	inValue int
}

// next takes the text from a token on, and the first byte of the token before it.
func (g *declarationGuard) next(rest string, last byte) error {
	c := rest[0]
	if !g.inDeclaration && isStray(rest) {
		return fmt.Errorf("syntax error: unexpected %q where a declaration should start", c)
	}
	g.inDeclaration = true
	switch {
	case c == '{' && (g.inValue > 0 || last == '='):
		g.inValue++
	case c == '}' && g.inValue > 0:
		g.inValue--
	case g.inValue == 0 && (c == ';' || c == '{' || c == '}'):
		g.inDeclaration = false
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
