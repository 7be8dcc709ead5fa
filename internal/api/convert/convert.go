// Package convert turns the engine's values into the API's, and back.
package convert

import (
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
)

var (
	verdicts = [...]api.Verdict{
		compat.Safe:     api.Verdict_VERDICT_SAFE,
		compat.Risky:    api.Verdict_VERDICT_RISKY,
		compat.Breaking: api.Verdict_VERDICT_BREAKING,
	}
	encodings = [...]api.Encoding{
		compat.Binary:     api.Encoding_ENCODING_BINARY,
		compat.JSON:       api.Encoding_ENCODING_JSON,
		compat.StrictJSON: api.Encoding_ENCODING_STRICT_JSON,
	}
	outcomes = [...]api.Outcome{
		gate.Passed:   api.Outcome_OUTCOME_PASSED,
		gate.Unfrozen: api.Outcome_OUTCOME_UNFROZEN,
		gate.Failed:   api.Outcome_OUTCOME_FAILED,
	}
	directions = [...]api.Direction{
		compat.OldToNew: api.Direction_DIRECTION_OLD_TO_NEW,
		compat.NewToOld: api.Direction_DIRECTION_NEW_TO_OLD,
	}
	orders = [...]api.Order{
		compat.AnyOrder:     api.Order_ORDER_ANY,
		compat.ServersFirst: api.Order_ORDER_SERVERS_FIRST,
		compat.ClientsFirst: api.Order_ORDER_CLIENTS_FIRST,
		compat.ReadersFirst: api.Order_ORDER_READERS_FIRST,
		compat.WritersFirst: api.Order_ORDER_WRITERS_FIRST,
		compat.NoSafeOrder:  api.Order_ORDER_NONE_SAFE,
	}
)

// Verdict returns a verdict as the API spells it.
func Verdict(v compat.Verdict) api.Verdict { return verdicts[v] }

// Encoding returns an encoding as the API spells it.
func Encoding(e compat.Encoding) api.Encoding { return encodings[e] }

// Outcome returns an outcome as the API spells it.
func Outcome(o gate.Outcome) api.Outcome { return outcomes[o] }

// Direction returns a direction in which data travels as the API spells it.
func Direction(d compat.Direction) api.Direction { return directions[d] }

// Order returns a rollout order as the API spells it.
func Order(o compat.Order) api.Order { return orders[o] }

// Failures returns which kinds of a report's findings fail.
func Failures(r *api.Report) gate.Failures {
	var failures gate.Failures
	for _, f := range r.GetFindings() {
		if f.GetFails() {
			failures.Add(f.GetVerdict() != api.Verdict_VERDICT_SAFE)
		}
	}
	return failures
}

// VerdictName returns "safe", "risky" or "breaking".
func VerdictName(v api.Verdict) string { return word(v.String(), "VERDICT_") }

// EncodingName returns the name that --encoding takes.
func EncodingName(e api.Encoding) string { return word(e.String(), "ENCODING_") }

// OutcomeName returns "passed", "failed" or "unfrozen".
func OutcomeName(o api.Outcome) string { return word(o.String(), "OUTCOME_") }

// word turns the name of an enum value into the word that users see.
func word(constant, prefix string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(constant, prefix)), "_", "-")
}
