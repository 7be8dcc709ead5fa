package gate

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Verify looks for patterns that match nothing in any of the contracts, as a
// misspelt one does. It fails only with a Refusal.
func (p Policy) Verify(contracts ...*shape.Contract) (warnings []string, err error) {
	ofOverrides, err := p.verifyOverrides(contracts)
	if err != nil {
		return nil, err
	}
	ofAny, err := p.verifyAny(contracts)
	return append(ofOverrides, ofAny...), err
}

// MatchesIn reports whether every pattern of the policy matches something in the
// contracts. If so, Verify needs no further ones.
func (p Policy) MatchesIn(contracts ...*shape.Contract) bool {
	return len(unmatchedPackages(p.packagePatterns(), contracts...))+len(p.unmatchedAny(contracts)) == 0
}

// packagePatterns returns the patterns of all the overrides.
func (p Policy) packagePatterns() shape.Patterns {
	var patterns shape.Patterns
	for _, o := range p.Overrides {
		patterns = append(patterns, o.Packages...)
	}
	return patterns
}

// verifyOverrides looks for overrides that match no package. One that would tighten
// the policy is a Refusal, since its packages would get less protection than
// somebody meant. Any other is a warning.
func (p Policy) verifyOverrides(contracts []*shape.Contract) (warnings []string, err error) {
	unmatched := unmatchedPackages(p.packagePatterns(), contracts...)
	for i, o := range p.Overrides {
		for _, pattern := range o.Packages {
			if !slices.Contains(unmatched, pattern) {
				continue
			}
			tightens := func(terms Terms) bool { return o.Or(terms).demandsMoreThan(terms) }
			if slices.ContainsFunc(p.termsBefore(i, pattern), tightens) {
				const format = "the override for %q would tighten the policy, but matches no package: " +
					"correct or remove it"
				return nil, Refusal(fmt.Sprintf(format, pattern))
			}
			warnings = append(warnings, fmt.Sprintf("The override for %q matches no package.", pattern))
		}
	}
	return warnings, nil
}

// termsBefore returns the terms that a package with a pattern's name could have
// from the overrides before the one at an index.
func (p Policy) termsBefore(index int, pattern shape.Pattern) []Terms {
	possible := []Terms{p.Or(defaults)}
	for _, o := range p.Overrides[:index] {
		switch {
		case o.Packages.Match(shape.Name(pattern)):
			// It holds for every such package.
			for i := range possible {
				possible[i] = o.Or(possible[i])
			}
		case slices.ContainsFunc(o.Packages, pattern.MayOverlap):
			possible = append(possible, o.Or(possible[0]))
		}
	}
	return possible
}

// unmatchedPackages returns the patterns that match no package in any of the contracts.
func unmatchedPackages(patterns shape.Patterns, contracts ...*shape.Contract) shape.Patterns {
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
