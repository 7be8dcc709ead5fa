// Package report turns rulings into the API's Report message, and renders that
// message. Every format starts from the message, so a report that came from
// the service prints like a local one.
package report

import (
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	api "github.com/wirefreeze/wirefreeze/internal/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/shape"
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
)

// Build returns the report on some rulings.
func Build(rulings gate.Rulings) *api.Report {
	report := &api.Report{Outcome: outcomes[rulings.Outcome()], Counts: &api.Counts{}}
	for _, r := range rulings {
		switch r.Verdict {
		case compat.Breaking:
			report.Counts.Breaking++
		case compat.Risky:
			report.Counts.Risky++
		case compat.Safe:
			report.Counts.Safe++
		}
		report.Findings = append(report.Findings, buildFinding(r))
	}
	return report
}

func buildFinding(r gate.Ruling) *api.Finding {
	f := &api.Finding{
		Id: r.ID, Rule: string(r.Rule), Subject: string(r.Subject), Package: string(r.Package),
		Verdict: verdicts[r.Verdict], Fails: r.Fails, Accepted: r.Accepted,
		Before: r.Before, After: r.After, Title: string(r.Subject) + " " + r.Title,
		Position: &api.Position{File: r.Pos.File, Line: r.Pos.Line, Column: r.Pos.Column},
	}
	for _, e := range r.Encodings {
		f.Verdicts = append(f.Verdicts, &api.EncodingVerdict{Encoding: encodings[e], Verdict: verdicts[r.Impact.On(e)]})
	}
	if r.Verdict != compat.Safe {
		f.Effect, f.Remedy = r.Effect, r.Remedy
	}
	return f
}

// PosOf returns where a finding is.
func PosOf(f *api.Finding) shape.Pos {
	p := f.GetPosition()
	return shape.Pos{File: p.GetFile(), Line: p.GetLine(), Column: p.GetColumn()}
}
