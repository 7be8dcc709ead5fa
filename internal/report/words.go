package report

import (
	"fmt"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/gen/wirefreeze/v1"
)

// VerdictName returns "safe", "risky" or "breaking".
func VerdictName(v api.Verdict) string { return word(v.String(), "VERDICT_") }

// EncodingName returns the name that --encoding takes.
func EncodingName(e api.Encoding) string { return word(e.String(), "ENCODING_") }

func word(constant, prefix string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(constant, prefix)), "_", "-")
}

// VerdictsText returns, for one, "binary breaking, json safe".
func VerdictsText(f *api.Finding) string {
	parts := make([]string, len(f.GetVerdicts()))
	for i, v := range f.GetVerdicts() {
		parts[i] = EncodingName(v.GetEncoding()) + " " + VerdictName(v.GetVerdict())
	}
	return strings.Join(parts, ", ")
}

// CountsText returns, for one, "1 breaking and 2 safe changes".
func CountsText(c *api.Counts) string {
	var parts []string
	for i, n := range []int32{c.GetBreaking(), c.GetRisky(), c.GetSafe()} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", []string{"breaking", "risky", "safe"}[i]))
		}
	}
	last := len(parts) - 1
	switch {
	case last < 0:
		return "no wire changes"
	case c.GetBreaking()+c.GetRisky()+c.GetSafe() == 1:
		return parts[0] + " change"
	case last == 0:
		return parts[0] + " changes"
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last] + " changes"
}

// Summary says in one line how the gate ruled.
func Summary(r *api.Report) string {
	switch counts := CountsText(r.GetCounts()); r.GetOutcome() {
	case api.Outcome_OUTCOME_PASSED:
		return "Passed: " + counts + "."
	case api.Outcome_OUTCOME_UNFROZEN:
		return "Not frozen: " + counts + "."
	default:
		return "Failed: " + counts + "."
	}
}

// Plural returns, for one, "2 files".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
