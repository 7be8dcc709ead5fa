package parse

// place follows the tokens of a file just far enough to know where declarations
// and the values of options start and end.
type place struct {
	// extends has an entry for each open block, which is set if it is an extend block.
	extends []bool
	// inValue counts the open braces of an option's value.
	inValue int
	statement
}

// statement is what has been seen of a declaration.
type statement struct {
	// keyword is the one that it starts with, if any. Only respell notes it.
	keyword string
	tokens  int
	// last is the first byte of the last token.
	last byte
	// pastNames is set from the first = or [ on. The parser takes any word there for a name.
	pastNames bool
}

// pass steps over a token, given its first byte.
func (p *place) pass(c byte) {
	p.tokens++
	switch {
	case c == '{' && (p.inValue > 0 || p.last == '=' || p.last == '-'):
		p.inValue++
	case c == '}' && p.inValue > 0:
		p.inValue--
	case p.inValue > 0:
	case c == '=' || c == '[':
		p.pastNames = true
	case c == '{':
		p.extends = append(p.extends, p.keyword == "extend")
		p.statement = statement{}
	case c == '}':
		p.extends = p.extends[:max(len(p.extends)-1, 0)]
		p.statement = statement{}
	case c == ';':
		p.statement = statement{}
	}
	p.last = c
}
