package convert

import (
	"errors"
	"fmt"
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

var thresholds = [...]api.FailOn{
	gate.FailOnAny:      api.FailOn_FAIL_ON_ANY,
	gate.FailOnRisky:    api.FailOn_FAIL_ON_RISKY,
	gate.FailOnBreaking: api.FailOn_FAIL_ON_BREAKING,
	gate.FailOnNever:    api.FailOn_FAIL_ON_NEVER,
}

// Policy returns a policy as the API spells it.
func Policy(p gate.Policy) *api.Policy {
	message := &api.Policy{Encodings: encodingList(p.Encodings), FailOn: thresholds[p.FailOn]}
	if p.Any.Complete {
		message.Any = &api.AnyPayloads{Messages: p.Any.Named.Strings()}
	}
	for _, o := range p.Overrides {
		message.Overrides = append(message.Overrides, &api.PolicyOverride{
			Packages:  o.Packages.Strings(),
			Encodings: encodingList(o.Encodings),
			FailOn:    thresholds[o.FailOn],
		})
	}
	return message
}

func encodingList(set compat.Encodings) []api.Encoding {
	var list []api.Encoding
	for _, e := range set {
		list = append(list, Encoding(e))
	}
	return list
}

// ReadPolicy is the reverse of Policy. It refuses what it does not know.
func ReadPolicy(message *api.Policy) (gate.Policy, error) {
	terms, err := readTerms(message.GetEncodings(), message.GetFailOn())
	if err != nil {
		return gate.Policy{}, err
	}
	named, err := shape.ParsePatterns(message.GetAny().GetMessages()...)
	if err != nil {
		return gate.Policy{}, fmt.Errorf("any: %w", err)
	}
	policy := gate.Policy{Terms: terms, Any: compat.AnyPayloads{Named: named, Complete: message.GetAny() != nil}}
	for _, o := range message.GetOverrides() {
		override, err := readOverride(o)
		if err != nil {
			return gate.Policy{}, err
		}
		policy.Overrides = append(policy.Overrides, override)
	}
	return policy, nil
}

func readOverride(message *api.PolicyOverride) (gate.Override, error) {
	terms, err := readTerms(message.GetEncodings(), message.GetFailOn())
	if err != nil {
		return gate.Override{}, err
	}
	if len(message.GetPackages()) == 0 {
		return gate.Override{}, errors.New("an override needs a package pattern")
	}
	packages, err := shape.ParsePatterns(message.GetPackages()...)
	return gate.Override{Packages: packages, Terms: terms}, err
}

func readTerms(list []api.Encoding, failOn api.FailOn) (gate.Terms, error) {
	for _, e := range list {
		if !slices.Contains(encodings[:], e) {
			return gate.Terms{}, fmt.Errorf("%s is not an encoding", e)
		}
	}
	threshold := slices.Index(thresholds[:], failOn)
	if threshold < 0 {
		return gate.Terms{}, fmt.Errorf("%s is not a level to fail on", failOn)
	}
	terms := gate.Terms{FailOn: gate.Threshold(threshold)}
	for _, e := range compat.AllEncodings() {
		if slices.Contains(list, Encoding(e)) {
			terms.Encodings = append(terms.Encodings, e)
		}
	}
	return terms, nil
}
