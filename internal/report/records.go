package report

import (
	"fmt"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
)

// Roles returns the roles from the least. Each may do all that those before it may.
func Roles() []api.Role {
	return []api.Role{api.Role_ROLE_READ, api.Role_ROLE_CHECK, api.Role_ROLE_DEPLOY, api.Role_ROLE_FREEZE, api.Role_ROLE_APPROVE, api.Role_ROLE_ADMIN}
}

// RoleName returns the name that --role takes.
func RoleName(r api.Role) string { return word(r.String(), "ROLE_") }

// OutcomeName returns "passed", "failed" or "unfrozen".
func OutcomeName(o api.Outcome) string { return word(o.String(), "OUTCOME_") }

// VerdictMessage returns a verdict as the API spells it.
func VerdictMessage(v compat.Verdict) api.Verdict { return verdicts[v] }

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

// OutcomeWith returns the outcome that a report would have if the findings with
// the given IDs were approved.
func OutcomeWith(r *api.Report, approved map[string]bool) api.Outcome {
	outcome := api.Outcome_OUTCOME_PASSED
	for _, f := range r.GetFindings() {
		switch {
		case !f.GetFails() || approved[f.GetId()]:
		case f.GetVerdict() != api.Verdict_VERDICT_SAFE:
			return api.Outcome_OUTCOME_FAILED
		default:
			outcome = api.Outcome_OUTCOME_UNFROZEN
		}
	}
	return outcome
}

// Approve marks the findings with the given IDs as accepted, and rules again.
func Approve(r *api.Report, approved map[string]bool) {
	r.Outcome = OutcomeWith(r, approved)
	for _, f := range r.GetFindings() {
		if approved[f.GetId()] {
			f.Accepted, f.Fails = true, false
		}
	}
}
