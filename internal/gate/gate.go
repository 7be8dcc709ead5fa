// Package gate applies a team's policy to findings: which encodings count, and
// how bad a change must be to fail.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Threshold is the mildest change that fails. The zero Threshold is unset.
type Threshold uint8

// The thresholds, from the strictest.
const (
	FailOnAny Threshold = iota + 1
	FailOnRisky
	FailOnBreaking
)

func (t Threshold) String() string { return [...]string{"", "any", "risky", "breaking"}[t] }

// ParseThreshold reads the value of fail-on.
func ParseThreshold(text string) (Threshold, error) {
	for t := FailOnAny; t <= FailOnBreaking; t++ {
		if t.String() == text {
			return t, nil
		}
	}
	return 0, fmt.Errorf("unknown level %q: choose any, risky or breaking", text)
}

func (t Threshold) fails(v compat.Verdict) bool {
	return t == FailOnAny || t == FailOnRisky && v >= compat.Risky || v == compat.Breaking
}

// Terms are what a package is held to. Either part may be unset.
type Terms struct {
	Encodings compat.Encodings
	FailOn    Threshold
}

func (t Terms) String() string {
	var parts []string
	if len(t.Encodings) > 0 {
		parts = append(parts, "encodings "+t.Encodings.String())
	}
	if t.FailOn != 0 {
		parts = append(parts, "fail-on "+t.FailOn.String())
	}
	return strings.Join(parts, ", ")
}

// Or fills in what is unset from fallback.
func (t Terms) Or(fallback Terms) Terms {
	if len(t.Encodings) == 0 {
		t.Encodings = fallback.Encodings
	}
	t.FailOn = cmp.Or(t.FailOn, fallback.FailOn)
	return t
}

// Override gives some packages terms of their own.
type Override struct {
	Packages shape.Patterns
	Terms
}

// Policy is the terms for every package. Later overrides win over earlier ones.
type Policy struct {
	Terms
	Overrides []Override
}

// String spells the policy with its defaults, on one line.
func (p Policy) String() string {
	text := p.Or(defaults).String()
	for _, o := range p.Overrides {
		text += fmt.Sprintf("; for %v: %s", o.Packages, o.Terms)
	}
	return text
}

// Forcing returns the policy in which what terms sets holds for every package.
func (p Policy) Forcing(terms Terms) Policy {
	p.Overrides = append(slices.Clip(p.Overrides), Override{shape.Patterns{"*"}, terms})
	return p
}

// By default binary and JSON count, since Connect serves both, and risky changes fail.
var defaults = Terms{compat.Encodings{compat.Binary, compat.JSON}, FailOnRisky}

// For returns a package's terms.
func (p Policy) For(pkg shape.Name) Terms {
	terms := p.Or(defaults)
	for _, o := range p.Overrides {
		if o.Packages.Match(pkg) {
			terms = o.Or(terms)
		}
	}
	return terms
}

// Ruling is a finding under a policy.
type Ruling struct {
	*compat.Finding
	Encodings compat.Encodings
	Verdict   compat.Verdict
	Fails     bool
	Accepted  bool
}

// Rulings is ordered worst first, and otherwise as the findings were.
type Rulings []Ruling

// Apply rules on each finding.
func (p Policy) Apply(findings []*compat.Finding) Rulings {
	rulings := make(Rulings, len(findings))
	terms := map[shape.Name]Terms{}
	for i, f := range findings {
		t, ok := terms[f.Package]
		if !ok {
			t = p.For(f.Package)
			terms[f.Package] = t
		}
		verdict := f.Impact.Worst(t.Encodings)
		rulings[i] = Ruling{Finding: f, Encodings: t.Encodings, Verdict: verdict, Fails: t.FailOn.fails(verdict)}
	}
	rulings.Sort()
	return rulings
}

// Sort restores the order after rulings were joined.
func (rs Rulings) Sort() {
	slices.SortStableFunc(rs, func(a, b Ruling) int { return cmp.Compare(b.Verdict, a.Verdict) })
}

// Accept lets through each risky or breaking finding that has a reason, and
// returns the records of that.
func (rs Rulings) Accept(reason func(*compat.Finding) (string, bool)) []shape.Acceptance {
	var accepted []shape.Acceptance
	for i := range rs {
		if r := &rs[i]; r.Verdict != compat.Safe {
			if why, ok := reason(r.Finding); ok {
				r.Accepted, r.Fails = true, false
				accepted = append(accepted, shape.Acceptance{
					ID: r.ID, Rule: string(r.Rule), Package: r.Package, Subject: r.Subject, Reason: why, Before: r.Before, After: r.After,
				})
			}
		}
	}
	return accepted
}

// Outcome is what the gate makes of a whole comparison.
type Outcome uint8

const (
	// Passed means that nothing fails.
	Passed Outcome = iota
	// Unfrozen means that only safe changes fail.
	Unfrozen
	// Failed means that a risky or breaking change fails.
	Failed
)

// Outcome returns the worst that any ruling calls for.
func (rs Rulings) Outcome() Outcome {
	outcome := Passed
	for _, r := range rs {
		if r.Fails && r.Verdict != compat.Safe {
			return Failed
		} else if r.Fails {
			outcome = Unfrozen
		}
	}
	return outcome
}
