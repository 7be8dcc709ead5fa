package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

const (
	safe     = api.Verdict_VERDICT_SAFE
	risky    = api.Verdict_VERDICT_RISKY
	breaking = api.Verdict_VERDICT_BREAKING
)

// inAPI is a run in the folder api of a repository. What is in the revision main
// is no file there.
var inAPI = report.CI{Locate: func(file string) (string, bool) {
	return "api/" + file, !strings.HasPrefix(file, "main:")
}}

func finding(name string, verdict api.Verdict, fails bool) *api.Finding {
	return &api.Finding{
		Id:       "id" + name,
		Rule:     "field-type-changed",
		Subject:  "shop.Order." + name,
		Package:  "shop",
		Verdict:  verdict,
		Fails:    fails,
		Title:    name + " changed",
		Before:   "int32 " + name + " = 1",
		After:    "bool " + name + " = 1",
		Remedy:   "Keep it.",
		Position: &api.Position{File: "shop.proto", Line: 7, Column: 3},
	}
}

func reportOf(findings ...*api.Finding) *api.Report {
	r := &api.Report{Findings: findings, Counts: &api.Counts{}}
	for _, f := range findings {
		switch f.GetVerdict() {
		case safe:
			r.Counts.Safe++
		case risky:
			r.Counts.Risky++
		default:
			r.Counts.Breaking++
		}
	}
	r.Outcome = convert.Outcome(convert.Failures(r).Outcome())
	return r
}

// everyKind has a finding of each standing, in a report's order, and each kind of position.
func everyKind() *api.Report {
	accepted := finding("accepted", breaking, false)
	lineless := finding("lineless", risky, true)
	gone := finding("gone", risky, false)
	accepted.Accepted = true
	lineless.Position = &api.Position{File: "image.binpb"}
	gone.Position.File = "main:old shop.proto"
	return reportOf(
		accepted,
		finding("broken", breaking, true),
		gone,
		lineless,
		finding("unfrozen", safe, true),
		finding("harmless", safe, false),
	)
}

func many(n int, verdict api.Verdict, fails bool) (findings []*api.Finding) {
	for i := range n {
		findings = append(findings, finding(fmt.Sprint("f", i), verdict, fails))
	}
	return findings
}

// saying returns a run and a report with text in every place that a user or a server can fill.
func saying(text string) (report.CI, *api.Report) {
	var findings []*api.Finding
	for i := range 4 {
		findings = append(findings, &api.Finding{
			Id:       text,
			Rule:     text,
			Subject:  text,
			Package:  text,
			Title:    text,
			Before:   text,
			After:    text,
			Effect:   text,
			Remedy:   text,
			Verdict:  []api.Verdict{breaking, breaking, risky, safe}[i],
			Fails:    i == 0,
			Accepted: i == 1,
			Position: &api.Position{File: text, Line: 1},
			Witnesses: []*api.Witness{{
				Encoding: api.Encoding_ENCODING_JSON,
				Payload:  []byte(text),
				Written:  text,
				Read:     text,
			}},
			Rollout: &api.Rollout{Order: api.Order_ORDER_ANY, Condition: text},
		})
	}
	ci := inAPI
	ci.Summary = "Failed " + text + "."
	ci.Advice = []string{"Run " + text, "  wirefreeze " + text}
	ci.Link = "https://example.com/ " + text
	return ci, reportOf(findings...)
}

func written(t *testing.T, write func(io.Writer, *api.Report) error, r *api.Report) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
