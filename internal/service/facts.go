package service

import (
	"strings"
)

// Limits on frozen text. docs/api.md states them.
const (
	maxFacts     = 1_000_000
	maxName      = 500
	maxNameParts = 50
	maxLocation  = 2 * maxTextLength
)

// checkFacts bounds what frozen text can grow into, since it is read and judged
// outside the sandbox: a package's name is copied into each of its types, a file's
// into each finding, and a witness needs a descriptor for each part of a name.
func checkFacts(text string) error {
	endsName := func(r rune) bool { return r == ' ' || r == '(' || r == ')' }
	facts := 0
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "#@") && len(line) > maxLocation:
			return exhausted("a source position is longer than the limit of %d bytes", maxLocation)
		case line == "" || line[0] == '#' || strings.HasPrefix(line, "//"):
			continue
		}
		facts++
		if facts > maxFacts {
			return exhausted("the contract has more than the limit of %d facts", maxFacts)
		}
		names, _, _ := strings.Cut(line, `"`)
		if len(names) <= maxName && strings.Count(names, ".") < maxNameParts {
			continue
		}
		for name := range strings.FieldsFuncSeq(names, endsName) {
			if len(name) > maxName || strings.Count(name, ".") >= maxNameParts {
				return exhausted("the name %.100q is past the limit of %d bytes or %d parts",
					name, maxName, maxNameParts)
			}
		}
	}
	return nil
}
