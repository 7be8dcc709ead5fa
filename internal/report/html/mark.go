package html

import (
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// Tone is a colour of the style sheet.
type Tone string

// The tones are classes in the style sheet.
const (
	Good Tone = "good"
	Warn Tone = "warn"
	Bad  Tone = "bad"
	Calm Tone = "calm"
)

// Mark is a state as a word and a sign, so that colour is never the only cue.
type Mark struct {
	Tone       Tone
	Sign, Word string
}

// VerdictMark takes a verdict that it does not know for breaking.
func VerdictMark(v api.Verdict) Mark {
	switch v {
	case api.Verdict_VERDICT_SAFE:
		return Mark{Good, "✓", "Safe"}
	case api.Verdict_VERDICT_RISKY:
		return Mark{Warn, "▲", "Risky"}
	default:
		return Mark{Bad, "✕", "Breaking"}
	}
}

// OutcomeMark takes an outcome that it does not know for failed.
func OutcomeMark(o api.Outcome) Mark {
	switch o {
	case api.Outcome_OUTCOME_PASSED:
		return Mark{Good, "✓", "Passed"}
	case api.Outcome_OUTCOME_UNFROZEN:
		return Mark{Warn, "▲", "Not frozen"}
	default:
		return Mark{Bad, "✕", "Failed"}
	}
}
