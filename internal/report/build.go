// Package report turns rulings into the API's Report message, and renders that
// message. Every format starts from the message, so a report that came from
// the service prints like a local one.
package report

import (
	"fmt"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness"
)

var (
	verdicts = [...]api.Verdict{
		compat.Safe: api.Verdict_VERDICT_SAFE, compat.Risky: api.Verdict_VERDICT_RISKY, compat.Breaking: api.Verdict_VERDICT_BREAKING,
	}
	encodings = [...]api.Encoding{
		compat.Binary: api.Encoding_ENCODING_BINARY, compat.JSON: api.Encoding_ENCODING_JSON, compat.StrictJSON: api.Encoding_ENCODING_STRICT_JSON,
	}
	outcomes = [...]api.Outcome{
		gate.Passed: api.Outcome_OUTCOME_PASSED, gate.Unfrozen: api.Outcome_OUTCOME_UNFROZEN, gate.Failed: api.Outcome_OUTCOME_FAILED,
	}
	directions = [...]api.Direction{
		compat.OldToNew: api.Direction_DIRECTION_OLD_TO_NEW, compat.NewToOld: api.Direction_DIRECTION_NEW_TO_OLD,
	}
	orders = [...]api.Order{
		compat.AnyOrder: api.Order_ORDER_ANY, compat.NoSafeOrder: api.Order_ORDER_NONE_SAFE,
		compat.ServersFirst: api.Order_ORDER_SERVERS_FIRST, compat.ClientsFirst: api.Order_ORDER_CLIENTS_FIRST,
		compat.ReadersFirst: api.Order_ORDER_READERS_FIRST, compat.WritersFirst: api.Order_ORDER_WRITERS_FIRST,
	}
)

// MaxWitnessed is how many findings get witnesses in a report that is stored or
// read by a program.
const MaxWitnessed = 1000

// Build returns the report on some rulings, with a finding for each, in order.
// Only the first witnessLimit risky or breaking findings are proved, so that a
// huge diff stays quick.
func Build(rulings gate.Rulings, witnessLimit int) *api.Report {
	report := &api.Report{Outcome: outcomes[rulings.Outcome()], Counts: &api.Counts{}}
	provers, proved := map[*compat.Result]*witness.Prover{}, 0
	for _, r := range rulings {
		switch r.Verdict {
		case compat.Breaking:
			report.Counts.Breaking++
		case compat.Risky:
			report.Counts.Risky++
		case compat.Safe:
			report.Counts.Safe++
		}
		f := buildFinding(r, r.Reach())
		if r.Verdict != compat.Safe && proved < witnessLimit {
			if provers[r.Of] == nil {
				provers[r.Of] = witness.NewProver(r.Of.Old, r.Of.New)
			}
			addProof(f, provers[r.Of].Prove(r.Finding, r.Encodings))
			proved++
		} else if r.Verdict != compat.Safe {
			f.NoWitnessReason = fmt.Sprintf("Only the first %d findings are proved.", witnessLimit)
		}
		report.Findings = append(report.Findings, f)
	}
	return report
}

func buildFinding(r gate.Ruling, reach compat.Reach) *api.Finding {
	f := &api.Finding{
		Id: r.ID, Rule: string(r.Rule), Subject: string(r.Subject), Package: string(r.Package),
		Verdict: verdicts[r.Verdict], Fails: r.Fails, Accepted: r.Accepted,
		Before: r.Before, After: r.After, Title: string(r.Subject) + " " + r.Title,
		Position: &api.Position{File: strings.ToValidUTF8(r.Pos.File, "\uFFFD"), Line: r.Pos.Line, Column: r.Pos.Column},
		Reach:    &api.Reach{Requests: texts(reach.Requests), Responses: texts(reach.Responses), Roots: texts(reach.Roots), More: reach.More},
	}
	for _, e := range r.Encodings {
		f.Verdicts = append(f.Verdicts, &api.EncodingVerdict{Encoding: encodings[e], Verdict: verdicts[r.Impact.On(e)]})
	}
	if r.Verdict != compat.Safe {
		rollout := r.Rollout(reach, r.Encodings)
		f.Effect, f.Remedy, f.Rollout = r.Effect, r.Remedy, &api.Rollout{Order: orders[rollout.Order], Condition: rollout.Condition}
	}
	return f
}

func texts(names []shape.Name) []string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = string(name)
	}
	return list
}

func addProof(f *api.Finding, proof witness.Proof) {
	f.NoWitnessReason = proof.Reason
	if call := proof.Call; call != nil {
		f.Call = &api.Call{Path: call.Path, Direction: directions[call.Direction], Status: call.Status}
	}
	for _, w := range proof.Witnesses {
		f.Witnesses = append(f.Witnesses, &api.Witness{
			Encoding: encodings[w.Encoding], Direction: directions[w.Direction], MessageType: string(w.Writer), ReaderType: string(w.Reader),
			Payload: w.Payload, Written: w.Written, Read: w.Read, Refused: w.Refused,
		})
	}
}

// PosOf returns where a finding is.
func PosOf(f *api.Finding) shape.Pos {
	p := f.GetPosition()
	return shape.Pos{File: p.GetFile(), Line: p.GetLine(), Column: p.GetColumn()}
}
