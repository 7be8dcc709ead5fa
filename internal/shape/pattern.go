package shape

import (
	"fmt"
	"path"
	"strings"
)

// Pattern is a glob over names, in which * matches dots too.
type Pattern string

// Match reports whether the whole name fits the pattern.
func (p Pattern) Match(name Name) bool {
	ok, _ := path.Match(string(p), string(name)) // A malformed pattern matches nothing.
	return ok
}

// MayOverlap reports whether some name could match both patterns, to judge by the
// plain text at their starts and ends.
func (p Pattern) MayOverlap(other Pattern) bool {
	ourStart, ourEnd := p.plainEnds()
	theirStart, theirEnd := other.plainEnds()
	startsAgree := strings.HasPrefix(ourStart, theirStart) || strings.HasPrefix(theirStart, ourStart)
	endsAgree := strings.HasSuffix(ourEnd, theirEnd) || strings.HasSuffix(theirEnd, ourEnd)
	return startsAgree && endsAgree
}

// plainEnds returns the text before the first wildcard, and that after the last.
func (p Pattern) plainEnds() (start, end string) {
	const wildcards = "*?[]"
	text := string(p)
	first := strings.IndexAny(text, wildcards)
	if first < 0 {
		return text, text
	}
	return text[:first], text[strings.LastIndexAny(text, wildcards)+1:]
}

// Patterns is a list of alternatives.
type Patterns []Pattern

// ParsePatterns reads patterns as a flag, a setting or a request gives them: each
// text is one pattern, or several with commas between. It refuses a malformed one.
func ParsePatterns(texts ...string) (Patterns, error) {
	var patterns Patterns
	for _, list := range texts {
		for text := range strings.SplitSeq(list, ",") {
			text = strings.TrimSpace(text)
			if _, err := path.Match(text, ""); err != nil {
				const help = "write a name such as shop.v1, or a glob such as 'shop.*'"
				return nil, fmt.Errorf("%q is not a valid pattern: %s", text, help)
			}
			patterns = append(patterns, Pattern(text))
		}
	}
	return patterns, nil
}

// Strings is the reverse of ParsePatterns.
func (ps Patterns) Strings() []string {
	texts := make([]string, len(ps))
	for i, p := range ps {
		texts[i] = string(p)
	}
	return texts
}

// Match reports whether any of the patterns matches.
func (ps Patterns) Match(name Name) bool {
	for _, p := range ps {
		if p.Match(name) {
			return true
		}
	}
	return false
}

// Scope is a selection of packages. The empty Scope selects them all.
type Scope Patterns

// Has reports whether the package is selected.
func (s Scope) Has(pkg Name) bool { return len(s) == 0 || Patterns(s).Match(pkg) }
