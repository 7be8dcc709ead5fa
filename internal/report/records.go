package report

import (
	"fmt"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// CheckSummary says in one line how a check on the service stands.
func CheckSummary(c *api.Check) string {
	counts := c.GetCounts()
	against := fmt.Sprintf("%s against revision %d of %s", CountsText(counts), c.GetRevision(), c.GetContract())
	switch {
	case c.GetOutcome() == api.Outcome_OUTCOME_FAILED:
		return fmt.Sprintf("Failed: %s; %d not approved.", against, c.GetUnapproved())
	case c.GetOutcome() == api.Outcome_OUTCOME_UNFROZEN:
		return "Not frozen: " + against + "."
	case counts.GetBreaking()+counts.GetRisky()+counts.GetSafe() > 0:
		return "Passed: " + against + ", not yet frozen."
	}
	return "Passed: " + against + "."
}

// RevisionSummary says what a revision changed.
func RevisionSummary(r *api.Revision) string {
	if r.GetParent() == 0 {
		return "the first revision"
	}
	return CountsText(r.GetCounts())
}
