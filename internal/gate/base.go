package gate

import (
	"context"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Base is the project as it was where a branch started.
type Base struct {
	// Name is the ref that the user gave.
	Name string
	// Contract is empty if nothing was frozen then.
	Contract *shape.Contract
}

// acceptedOnBranch indexes the acceptances that the branch has added.
func (c Check) acceptedOnBranch() acceptanceIndex {
	return newAcceptanceIndex(acceptedSince(c.Base.Contract.Accepted, c.Frozen.Accepted))
}

// addHiddenChanges adds each harmful change since the base that the branch's
// frozen files already hold. It fails unless the branch has accepted it, and is
// there for the reviewer to see either way.
func (d *Decision) addHiddenChanges(ctx context.Context, ruler *Ruler, check Check) error {
	comparison, err := Compare(ctx, check.Base.Contract, check.Current, compat.Options{Scope: check.Scope})
	if err != nil {
		return err
	}
	sinceBase := ruler.RuleAll(comparison.Findings).Where(Ruling.Harmful)
	sinceBase.accept(check.acceptedOnBranch().Reason)
	d.ToAccept = sinceBase.Where(Ruling.NeedsAcceptance)

	reported := d.Rulings.digests()
	for _, r := range sinceBase {
		if !reported[r.Digest] {
			r.Title += ", since " + check.Base.Name
			d.Rulings = append(d.Rulings, r)
		}
	}
	dropped, err := droppedMemory(ctx, check.Base.Contract, check.Frozen, check.Scope)
	if err != nil {
		return err
	}
	d.Rulings = append(d.Rulings, ruler.RuleAll(dropped).Where(Ruling.Harmful)...)
	d.Rulings.sort()
	return nil
}
