package gate

import (
	"context"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Base is the project as it was where a branch started.
type Base struct {
	// Name is the ref that the user gave.
	Name string
	// Contract is empty if nothing was frozen then.
	Contract *shape.Contract
	// Policies are those that the contract was held to then. They hold beside the
	// branch's own, so that a branch cannot loosen its own gate.
	Policies []Policy
}

// AcceptedByPolicy is the reason on record for a finding that fail-on let through.
const AcceptedByPolicy = "accepted by the policy"

// acceptedOnBranch indexes the acceptances that people have added on the branch.
// What a policy accepted there does not count: it may have been a looser one.
func (c Check) acceptedOnBranch() acceptanceIndex {
	added := acceptedSince(c.Base.Contract.Accepted, c.Frozen.Accepted)
	isByPolicy := func(a shape.Acceptance) bool { return a.Reason == AcceptedByPolicy }
	return newAcceptanceIndex(slices.DeleteFunc(added, isByPolicy))
}

// noteStricterBase says so if the base holds any package or message to more than the branch does.
func (d *Decision) noteStricterBase() {
	check := d.check
	for _, policy := range check.Base.Policies {
		if !check.isStricter(policy) {
			continue
		}
		text := check.withDefaults(policy).String()
		if check.Policy.Any.Complete && !policy.Any.Complete && len(policy.Any.Named) == 0 {
			text += "; any: unset"
		}
		const format = "The policy at %s is stricter than this branch's, and holds too until the merge: %s."
		d.note(format, check.Base.Name, text)
	}
}

func (c Check) isStricter(policy Policy) bool {
	if c.withDefaults(policy).String() == c.withDefaults(c.Policy).String() {
		return false
	}
	for _, contract := range c.Contracts() {
		if policy.Any.DemandsMoreThan(c.Policy.Any, contract) {
			return true
		}
		for pkg := range contract.Packages() {
			if c.termsUnder(policy, pkg).demandsMoreThan(c.termsUnder(c.Policy, pkg)) {
				return true
			}
		}
	}
	return false
}

// addHiddenChanges adds each harmful change since the base that the branch's
// frozen files already hold. It fails unless the branch has accepted it, and is
// there for the reviewer to see either way.
func (d *Decision) addHiddenChanges(ctx context.Context, ruler *Ruler) error {
	check := d.check
	selected := selectIn(check.Base.Contract, check.Current, check.Scope)
	_, findings, err := selected.compare(ctx, check.Base.Contract, check)
	if err != nil {
		return err
	}
	// The freeze to suggest starts from the base too, so its groups are the ones to
	// show, and only these findings need accepting.
	reported := d.Rulings.digests()
	sinceBase := ruler.ApplyAll(findings)
	sinceBase.group()
	sinceBase = sinceBase.Where(func(r Ruling) bool { return r.Harmful() || reported[r.Digest] })
	sinceBase.dropLoneGroups()
	sinceBase.accept(check.acceptedOnBranch().Reason)
	d.ToAccept = sinceBase.Where(Ruling.NeedsAcceptance)
	d.Rulings.regroupLike(sinceBase)

	hidden := sinceBase.Where(func(r Ruling) bool { return !reported[r.Digest] })
	hidden.qualify(", since " + check.Base.Name)
	d.Rulings = append(d.Rulings, hidden...)
	dropped, err := droppedMemory(ctx, check, selected)
	if err != nil {
		return err
	}
	d.Rulings = append(d.Rulings, ruler.ApplyAll(dropped).Where(Ruling.Harmful)...)
	d.Rulings.sort()
	return nil
}
