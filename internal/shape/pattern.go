package shape

import (
	"fmt"
	"path"
)

// Pattern is a glob over names, in which * matches dots too.
type Pattern string

// Validate refuses a malformed pattern.
func (p Pattern) Validate() error {
	if _, err := path.Match(string(p), ""); err != nil {
		return fmt.Errorf("%q is not a valid pattern: write a name such as shop.v1, or a glob such as 'shop.*'", p)
	}
	return nil
}

// Match reports whether the whole name fits the pattern.
func (p Pattern) Match(name Name) bool {
	ok, _ := path.Match(string(p), string(name)) // A malformed pattern matches nothing.
	return ok
}

// Patterns is a list of alternatives.
type Patterns []Pattern

// ParsePatterns refuses a malformed pattern.
func ParsePatterns(texts []string) (Patterns, error) {
	var patterns Patterns
	for _, text := range texts {
		if err := Pattern(text).Validate(); err != nil {
			return nil, err
		}
		patterns = append(patterns, Pattern(text))
	}
	return patterns, nil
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
