package parse

import (
	"fmt"
	"strings"
)

// declarationGuard refuses a token that can start no declaration where one must
// start. The parser passes over a run of three or more, such as the ======= of a
// merge conflict.
type declarationGuard struct {
	midway bool
	// inValue counts the open braces of an option's value.
	inValue int
}

func (g *declarationGuard) next(rest string, last byte) error {
	c := rest[0]
	// An open comment, an unmatched bracket and what is not ASCII get the parser's own message.
	if !g.midway && c <= '~' && (isDigit(c) || !isWordByte(c)) && strings.IndexByte(";.({})]", c) < 0 && !strings.HasPrefix(rest, "/*") {
		return fmt.Errorf("syntax error: unexpected %q where a declaration should start", c)
	}
	g.midway = true
	switch {
	case c == '{' && (g.inValue > 0 || last == '='):
		g.inValue++
	case c == '}' && g.inValue > 0:
		g.inValue--
	case g.inValue == 0 && (c == ';' || c == '{' || c == '}'):
		g.midway = false
	}
	return nil
}
