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
	FailOnNever
)

// Thresholds returns every threshold, from the strictest.
func Thresholds() []Threshold {
	return []Threshold{FailOnAny, FailOnRisky, FailOnBreaking, FailOnNever}
}

func (t Threshold) String() string { return [...]string{"", "any", "risky", "breaking", "never"}[t] }

// ParseThreshold reads the value of fail-on.
func ParseThreshold(text string) (Threshold, error) {
	for _, t := range Thresholds() {
		if t.String() == text {
			return t, nil
		}
	}
	return 0, fmt.Errorf("unknown level %q: choose any, risky, breaking or never", text)
}

func (t Threshold) fails(v compat.Verdict) bool {
	switch t {
	case FailOnAny:
		return true
	case FailOnRisky:
		return v >= compat.Risky
	case FailOnBreaking:
		return v == compat.Breaking
	default:
		return false
	}
}

// Terms are what a package is held to. Either part may be unset.
type Terms struct {
	Encodings compat.Encodings
	FailOn    Threshold
}

// IsZero reports whether both parts are unset.
func (t Terms) IsZero() bool { return len(t.Encodings) == 0 && t.FailOn == 0 }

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

// strictest returns the terms that demand all that either does. Terms that never
// fail demand nothing, whatever their encodings. Both must be complete.
func strictest(a, b Terms) Terms {
	switch {
	case !b.demandsMoreThan(a):
		return a
	case a.FailOn == FailOnNever:
		return b
	}
	encodings := slices.Concat(a.Encodings, b.Encodings)
	slices.Sort(encodings)
	return Terms{Encodings: slices.Compact(encodings), FailOn: min(a.FailOn, b.FailOn)}
}

// demandsMoreThan reports whether t fails anything that other lets pass. Both
// must be complete.
func (t Terms) demandsMoreThan(other Terms) bool {
	if t.FailOn == FailOnNever {
		return false
	}
	isUnchecked := func(e compat.Encoding) bool {
		// What hurts a lenient JSON reader hurts a strict one too.
		isImplied := e == compat.JSON && slices.Contains(other.Encodings, compat.StrictJSON)
		return !isImplied && !slices.Contains(other.Encodings, e)
	}
	return t.FailOn < other.FailOn || slices.ContainsFunc(t.Encodings, isUnchecked)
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
	// Any holds for all packages alike.
	Any compat.AnyPayloads
}

// By default binary and JSON count, since Connect serves both, and risky changes fail.
var defaults = Terms{compat.Encodings{compat.Binary, compat.JSON}, FailOnRisky}

// String spells the policy with its defaults, on one line.
func (p Policy) String() string {
	text := p.Or(defaults).String()
	if p.Any.Complete || len(p.Any.Named) > 0 {
		text += fmt.Sprintf("; any: [%s]", strings.Join(p.Any.Named.Strings(), ", "))
	}
	for _, o := range p.Overrides {
		text += fmt.Sprintf("; for %v: %s", o.Packages, o.Terms)
	}
	return text
}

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

// StrictestPolicy returns the policy that lets no change pass unnoticed.
func StrictestPolicy() Policy {
	return Policy{
		Terms: Terms{compat.AllEncodings(), FailOnAny},
		Any:   compat.AnyPayloads{Named: shape.Patterns{"*"}},
	}
}
