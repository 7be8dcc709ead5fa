package gate

// Outcome is what the gate makes of a whole check.
type Outcome uint8

const (
	// Passed means that nothing fails.
	Passed Outcome = iota
	// Unfrozen means that only safe changes fail.
	Unfrozen
	// Failed means that a risky or breaking change fails.
	Failed
)

// Failures says which kinds of findings fail. That is all that an outcome depends
// on, so a stored check can be decided again once some of them are approved.
type Failures struct {
	Harmful, Safe bool
}

// Add notes a finding that fails.
func (f *Failures) Add(isHarmful bool) {
	if isHarmful {
		f.Harmful = true
	} else {
		f.Safe = true
	}
}

// Outcome is the one place where an outcome is computed.
func (f Failures) Outcome() Outcome {
	switch {
	case f.Harmful:
		return Failed
	case f.Safe:
		return Unfrozen
	}
	return Passed
}
