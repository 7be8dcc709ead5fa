package report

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
	gate.FailOnAny: api.FailOn_FAIL_ON_ANY, gate.FailOnRisky: api.FailOn_FAIL_ON_RISKY, gate.FailOnBreaking: api.FailOn_FAIL_ON_BREAKING,
}

// PolicyMessage returns a policy as the API spells it.
func PolicyMessage(p gate.Policy) *api.Policy {
	list := func(set compat.Encodings) (list []api.Encoding) {
		for _, e := range set {
			list = append(list, encodings[e])
		}
		return list
	}
	message := &api.Policy{Encodings: list(p.Encodings), FailOn: thresholds[p.FailOn]}
	for _, o := range p.Overrides {
		override := &api.PolicyOverride{Encodings: list(o.Encodings), FailOn: thresholds[o.FailOn]}
		for _, pattern := range o.Packages {
			override.Packages = append(override.Packages, string(pattern))
		}
		message.Overrides = append(message.Overrides, override)
	}
	return message
}

// ReadPolicy is the reverse of PolicyMessage. It refuses what it does not know.
func ReadPolicy(message *api.Policy) (p gate.Policy, err error) {
	if p.Terms, err = readTerms(message.GetEncodings(), message.GetFailOn()); err != nil {
		return p, err
	}
	for _, o := range message.GetOverrides() {
		var override gate.Override
		if override.Terms, err = readTerms(o.GetEncodings(), o.GetFailOn()); err != nil {
			return p, err
		}
		if override.Packages, err = shape.ParsePatterns(o.GetPackages()); err != nil {
			return p, err
		}
		if len(override.Packages) == 0 {
			return p, errors.New("an override needs a package pattern")
		}
		p.Overrides = append(p.Overrides, override)
	}
	return p, nil
}

func readTerms(list []api.Encoding, failOn api.FailOn) (terms gate.Terms, err error) {
	for _, e := range list {
		if !slices.Contains(encodings[:], e) {
			return terms, fmt.Errorf("%s is not an encoding", e)
		}
	}
	for _, e := range compat.AllEncodings() {
		if slices.Contains(list, encodings[e]) {
			terms.Encodings = append(terms.Encodings, e)
		}
	}
	threshold := slices.Index(thresholds[:], failOn)
	if threshold < 0 {
		return terms, fmt.Errorf("%s is not a level to fail on", failOn)
	}
	terms.FailOn = gate.Threshold(threshold)
	return terms, nil
}
