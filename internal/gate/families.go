package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// families lists the rules for each family of facts beyond the wire shape.
// docs/architecture.md says how to add one.
var families []compat.Family

// Compare is compat.Compare with every family of rules that the program has. It
// refuses a contract that records any other family, whose facts would go unchecked.
func Compare(ctx context.Context, before, after *shape.Contract, options compat.Options) (*compat.Result, error) {
	for _, c := range []*shape.Contract{before, after} {
		if err := RequireKnownFamilies(c); err != nil {
			return nil, err
		}
	}
	options.Families = families
	return compat.Compare(ctx, before, after, options)
}

// RequireKnownFamilies refuses a contract with facts that the program cannot judge.
func RequireKnownFamilies(c *shape.Contract) error {
	for _, name := range slices.Sorted(maps.Keys(c.Families)) {
		if !slices.ContainsFunc(families, func(f compat.Family) bool { return f.Name == name }) {
			const format = "the contract records %s facts, which this wirefreeze cannot judge: upgrade wirefreeze"
			return Refusal(fmt.Sprintf(format, name))
		}
	}
	return nil
}
