package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// RequirePackages refuses a scope with a pattern that selects nothing in any of
// the contracts, since that would pass unchecked.
func RequirePackages(scope shape.Scope, contracts ...*shape.Contract) error {
	if unmatched := unmatchedPackages(shape.Patterns(scope), contracts...); len(unmatched) > 0 {
		return Refusal(fmt.Sprintf("--package %q matches no package", unmatched[0]))
	}
	return nil
}

// selection is what a check with a scope covers: the packages that the scope
// names, and the types elsewhere that those reach on either side.
type selection struct {
	named shape.Scope
	// reached is nil if every package is named.
	reached map[shape.Name]bool
}

func selectIn(before, after *shape.Contract, scope shape.Scope) selection {
	if len(scope) == 0 {
		return selection{}
	}
	reached := before.ReachedFrom(scope.Has)
	maps.Copy(reached, after.ReachedFrom(scope.Has))
	return selection{named: scope, reached: reached}
}

// followRenames selects the new name of each selected type. The rename was judged
// with the old one, and the type's memory goes with it.
func (s selection) followRenames(comparison *compat.Result) {
	for _, name := range slices.Collect(maps.Keys(s.reached)) {
		s.reached[comparison.NewName(name)] = true
	}
}

// hasMember reports whether a member of a type is selected. An extension goes with
// the package that declares it: the inputs need not hold those of other packages.
func (s selection) hasMember(pkg, owner shape.Name, isExtension bool) bool {
	return s.named.Has(pkg) || !isExtension && s.reached[owner.Holder()]
}

// compare returns the comparison of the named packages, from an old contract to
// the check's current one, and the findings in all that is selected.
func (s selection) compare(
	ctx context.Context, old *shape.Contract, check Check,
) (*compat.Result, []*compat.Finding, error) {
	current := check.Current
	named, err := Compare(ctx, old, current, check.options(s.named))
	if err != nil {
		return nil, nil, err
	}
	if s.reached == nil {
		return named, named.Findings, nil
	}
	// Taken from a whole comparison, these have the IDs that a whole check gives them.
	whole, err := Compare(ctx, old, current, check.options(nil))
	if err != nil {
		return nil, nil, err
	}
	findings := slices.Clone(named.Findings)
	reported := map[string]bool{}
	for _, f := range findings {
		reported[f.Digest] = true
	}
	inputPackages := current.OwnPackages()
	for _, f := range whole.Findings {
		mayOnlyBeLeftOut := check.NamedInputs && !inputPackages[f.Package] && removesOwnMessage(f)
		if !s.named.Has(f.Package) && !reported[f.Digest] && s.reaches(f) && !mayOnlyBeLeftOut {
			findings = append(findings, f)
		}
	}
	compat.SortByPosition(findings)
	return named, findings, nil
}

func removesOwnMessage(f *compat.Finding) bool {
	was := f.Site.OldMessage
	return f.Rule == compat.TypeRemoved && was != nil && was.Origin == shape.Own
}

// reaches reports whether a finding outside the named packages is selected.
func (s selection) reaches(f *compat.Finding) bool {
	// Whether another package is an input or an import depends on how the check was run.
	if f.Rule == compat.TypeOriginChanged && isType(f.Of.Old, f.Subject) {
		return false
	}
	field := f.Site.Field()
	isExtension := field != nil && field.IsExtension()
	return s.hasMember(f.Package, cmp.Or(typeNames(f)), isExtension)
}
