package gate

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// anyPayloads returns the strictest `any` of the policies that apply.
func (c Check) anyPayloads() compat.AnyPayloads {
	payloads := c.Policy.Any
	if c.Base != nil {
		for _, policy := range c.Base.Policies {
			payloads = payloads.Strictest(policy.Any)
		}
	}
	return payloads
}

// verifyAny looks for patterns of `any` that match no message in any of the
// contracts. One that never did is a Refusal: a misspelt pattern would give less
// protection than the guess that it replaces. One whose messages are gone is a
// warning, so that accepting the last removal does not stop every later check.
func (p Policy) verifyAny(contracts []*shape.Contract) (warnings []string, err error) {
	for _, pattern := range p.unmatchedAny(contracts) {
		hadMatch := func(c *shape.Contract) bool {
			return slices.ContainsFunc(compat.FormerMessages(c), pattern.Match)
		}
		if !slices.ContainsFunc(contracts, hadMatch) {
			const format = "the pattern %q under `any` matches no message of the contract: correct or remove it; " +
				"a pattern is for full names, as in shop.events.*"
			return nil, Refusal(fmt.Sprintf(format, pattern))
		}
		const format = "The pattern %q under `any` matches only messages that the contract no longer has. " +
			"Keep it while any live application has one."
		warnings = append(warnings, fmt.Sprintf(format, pattern))
	}
	return warnings, nil
}

// unmatchedAny returns the patterns of `any` that match no message that the contracts define.
func (p Policy) unmatchedAny(contracts []*shape.Contract) shape.Patterns {
	isMatched := func(pattern shape.Pattern) bool {
		alone := compat.AnyPayloads{Named: shape.Patterns{pattern}}
		return slices.ContainsFunc(contracts, func(c *shape.Contract) bool { return len(alone.In(c)) > 0 })
	}
	return slices.DeleteFunc(slices.Clone(p.Any.Named), isMatched)
}
