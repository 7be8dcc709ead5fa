package compat

import (
	"context"
	"maps"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Family is the rules for one further family of facts.
type Family struct {
	Name shape.Family
	// Judge fills in each finding but for its ID.
	Judge func(context.Context, FamilyChange) ([]*Finding, error)
}

// FamilyChange is what a family's rules get to see.
type FamilyChange struct {
	Old, New *shape.Contract
	// OldFacts and NewFacts have only the packages whose facts are known on both
	// sides, so a fact that one of them lacks was really added or removed.
	OldFacts, NewFacts shape.Facts
	// NewName returns the name that an old type goes by on the new side.
	NewName func(shape.Name) shape.Name
}

func (j *judge) familyFindings(ctx context.Context, families []Family) ([]*Finding, []shape.Family, error) {
	var findings []*Finding
	var unrecorded []shape.Family
	for _, family := range families {
		was, is := j.old.Families[family.Name], j.new.Families[family.Name]
		change := FamilyChange{
			Old:      j.old,
			New:      j.new,
			OldFacts: comparableFacts(was, is, j.new),
			NewFacts: comparableFacts(is, was, j.old),
			NewName:  j.currentName,
		}
		for pkg := range is {
			if j.scope.Has(pkg) && !change.NewFacts.Records(pkg) {
				unrecorded = append(unrecorded, family.Name)
				break
			}
		}
		found, err := family.Judge(ctx, change)
		if err != nil {
			return nil, nil, err
		}
		findings = append(findings, found...)
	}
	return findings, unrecorded, nil
}

// comparableFacts leaves out the packages that the other side has, and for
// which it does not record the family. A package that it lacks has no facts.
func comparableFacts(ours, theirs shape.Facts, other *shape.Contract) shape.Facts {
	if len(ours) == 0 {
		return nil
	}
	otherPackages := other.Packages()
	facts := maps.Clone(ours)
	maps.DeleteFunc(facts, func(pkg shape.Name, _ []shape.Fact) bool {
		return otherPackages[pkg] && !theirs.Records(pkg)
	})
	return facts
}

// nextFamilies keeps the old facts of a package wherever the new side cannot
// show them: that does not remove them.
func nextFamilies(before, after *shape.Contract) shape.Families {
	next := shape.Families{}
	for family, byPackage := range after.Families {
		next[family] = maps.Clone(byPackage)
	}
	for family, byPackage := range before.Families {
		remaining := after.Packages()
		for pkg, facts := range byPackage {
			if remaining[pkg] && !next[family].Records(pkg) {
				next.Record(family, pkg, facts...)
			}
		}
	}
	return next
}
