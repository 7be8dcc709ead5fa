package gate

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Patterns returns the patterns of all the overrides.
func (p Policy) Patterns() shape.Patterns {
	var patterns shape.Patterns
	for _, o := range p.Overrides {
		patterns = append(patterns, o.Packages...)
	}
	return patterns
}

// Verify looks for overrides that match no package in any of the contracts, as a
// misspelt one does. One that would tighten the policy is a Refusal, since its
// packages would get less protection than somebody meant. Any other is a warning.
func (p Policy) Verify(contracts ...*shape.Contract) (warnings []string, err error) {
	unmatched := Unmatched(p.Patterns(), contracts...)
	for i, o := range p.Overrides {
		earlier := Policy{Terms: p.Terms, Overrides: p.Overrides[:i]}
		for _, pattern := range o.Packages {
			if !slices.Contains(unmatched, pattern) {
				continue
			}
			// No package matches, so take the pattern as a package's name to find the terms that it would replace.
			without := earlier.For(shape.Name(pattern))
			if o.Or(without).demandsMoreThan(without) {
				const format = "the override for %q would tighten the policy, but matches no package: " +
					"correct or remove it"
				return nil, Refusal(fmt.Sprintf(format, pattern))
			}
			warnings = append(warnings, fmt.Sprintf("The override for %q matches no package.", pattern))
		}
	}
	return warnings, nil
}

// Unmatched returns the patterns that match no package in any of the contracts.
func Unmatched(patterns shape.Patterns, contracts ...*shape.Contract) shape.Patterns {
	unmatched := slices.Clone(patterns)
	for _, c := range contracts {
		if len(unmatched) == 0 {
			break
		}
		for pkg := range c.Packages() {
			unmatched = slices.DeleteFunc(unmatched, func(p shape.Pattern) bool { return p.Match(pkg) })
		}
	}
	return unmatched
}
