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

// Thresholds returns every threshold, from the strictest.
func Thresholds() []Threshold { return []Threshold{FailOnAny, FailOnRisky, FailOnBreaking} }

func (t Threshold) String() string { return [...]string{"", "any", "risky", "breaking"}[t] }

// ParseThreshold reads the value of fail-on.
func ParseThreshold(text string) (Threshold, error) {
	for _, t := range Thresholds() {
		if t.String() == text {
			return t, nil
		}
	}
	return 0, fmt.Errorf("unknown level %q: choose any, risky or breaking", text)
}

func (t Threshold) fails(v compat.Verdict) bool {
	switch t {
	case FailOnAny:
		return true
	case FailOnRisky:
		return v >= compat.Risky
	default:
		return v == compat.Breaking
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

// By default binary and JSON count, since Connect serves both, and risky changes fail.
var defaults = Terms{compat.Encodings{compat.Binary, compat.JSON}, FailOnRisky}

// String spells the policy with its defaults, on one line.
func (p Policy) String() string {
	text := p.Or(defaults).String()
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

// forcing returns the policy in which what terms sets holds for every package.
func (p Policy) forcing(terms Terms) Policy {
	p.Overrides = append(slices.Clip(p.Overrides), Override{shape.Patterns{"*"}, terms})
	return p
}
