// Package gate decides a check. Decide is pure, and every front end calls it, so
// the command, the Go package and the service cannot disagree.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Purpose is what a decision is for. It settles what fails where the policy does not.
type Purpose uint8

const (
	// Comparing asks whether a change hurts anybody. Safe changes pass by default.
	Comparing Purpose = iota
	// Verifying also asks whether all is frozen. Any change fails by default.
	Verifying
	// Freezing asks whether a change may be recorded. Safe changes always may.
	Freezing
)

// Check is all that a decision depends on. Only Frozen and Current are required.
type Check struct {
	Purpose Purpose
	// Frozen is empty if nothing is frozen yet.
	Frozen, Current *shape.Contract
	Policy          Policy
	// Forced replaces what the policy says, for every package, as far as it is set.
	Forced Terms
	Scope  shape.Scope
	// Base is where a branch started. A freeze starts afresh from there, and any
	// other check also finds what the branch's frozen files hide.
	Base *Base
	// Siblings are the other lines of the contract.
	Siblings []Sibling
	// Learned has further memory to judge with and to keep, such as git history's.
	Learned *shape.Contract
	Accept  Acceptor
}

// Decision is the gate's answer.
type Decision struct {
	Rulings Rulings
	// ToAccept are the findings that a freeze of the same check would need accepted.
	ToAccept Rulings
	// Notes are what a reader should know about how the check was made.
	Notes []string
	// First is set if there was nothing to compare with.
	First bool

	comparison *compat.Result
}

// Outcome says whether the check has passed.
func (d *Decision) Outcome() Outcome { return d.Rulings.Outcome() }

// UpToDate reports whether a freeze would have nothing to record.
func (d *Decision) UpToDate() bool {
	return !d.First && len(d.Rulings) == 0 && len(d.comparison.Unrecorded) == 0
}

// Next returns the contract to freeze, if the outcome allows a freeze.
func (d *Decision) Next() *shape.Contract { return d.comparison.Next(d.Rulings.acceptances()) }

// Refusal says why a check cannot be decided as it was asked for.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Decide decides a check. It fails only with a Refusal or the error of ctx.
func Decide(ctx context.Context, check Check) (*Decision, error) {
	if err := RequirePackages(check.Scope, check.contracts()...); err != nil {
		return nil, err
	}
	start := check.Start()
	comparison, err := Compare(ctx, start, check.Current, compat.Options{Scope: check.Scope})
	if err != nil {
		return nil, err
	}
	ruler := check.ruler()
	d := &Decision{Rulings: ruler.RuleAll(comparison.Findings), First: start.Empty(), comparison: comparison}
	for _, family := range comparison.Unrecorded {
		d.note("The frozen contract does not record %s facts yet, so they were not checked; a freeze records them.", family)
	}
	if err := d.addConflicts(ctx, ruler, check.Siblings); err != nil {
		return nil, err
	}
	if check.Base != nil && check.Purpose == Freezing {
		d.Rulings.accept(check.acceptedOnBranch().Reason)
	}
	d.ToAccept = d.Rulings.Where(Ruling.NeedsAcceptance)
	d.Rulings.accept(check.Accept)
	if check.Base != nil && check.Purpose != Freezing {
		if err := d.addHiddenChanges(ctx, ruler, check); err != nil {
			return nil, err
		}
	}
	if d.First && check.Purpose == Freezing && d.Outcome() == Passed {
		// Listing every definition as added would tell nobody anything.
		d.Rulings = d.Rulings.Where(Ruling.Harmful)
	}
	return d, nil
}

func (d *Decision) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// Start returns the contract that the current one is compared with.
func (c Check) Start() *shape.Contract {
	start := c.Frozen
	if c.Base != nil && (c.Purpose == Freezing || c.Frozen.Empty()) {
		start = c.Base.Contract
	}
	if c.Learned != nil {
		start = start.WithMemoryOf(c.Learned)
	}
	return start
}

func (c Check) contracts() []*shape.Contract {
	contracts := []*shape.Contract{c.Frozen, c.Current}
	if c.Base != nil {
		contracts = append(contracts, c.Base.Contract)
	}
	return contracts
}

func (c Check) ruler() *Ruler {
	policy := c.Policy.forcing(c.Forced)
	switch c.Purpose {
	case Verifying:
		policy.FailOn = cmp.Or(policy.FailOn, FailOnAny)
	case Freezing:
		policy = policy.forcing(Terms{FailOn: FailOnRisky})
	case Comparing:
	}
	return NewRuler(policy)
}

// RequirePackages refuses a scope with a pattern that selects nothing in any of
// the contracts, since that would pass unchecked.
func RequirePackages(scope shape.Scope, contracts ...*shape.Contract) error {
	if unmatched := Unmatched(shape.Patterns(scope), contracts...); len(unmatched) > 0 {
		return Refusal(fmt.Sprintf("--package %q matches no package", unmatched[0]))
	}
	return nil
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
