package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/gen/wirefreeze/v1"
)

// DetailedFindings is how many risky or breaking findings the text format
// explains in full. The rest get one line each, as safe ones do.
const DetailedFindings = 100

// Text is the format that people read.
type Text struct {
	Terminal
	// Advice, if any, stands between the findings and the summary.
	Advice []string
	// Summary replaces the usual last line.
	Summary string
}

var (
	verdictStyles = map[api.Verdict]style{api.Verdict_VERDICT_SAFE: green, api.Verdict_VERDICT_RISKY: yellow, api.Verdict_VERDICT_BREAKING: red}
	outcomeStyles = map[api.Outcome]style{api.Outcome_OUTCOME_PASSED: green, api.Outcome_OUTCOME_UNFROZEN: yellow, api.Outcome_OUTCOME_FAILED: red}
)

// Write prints the findings, worst first, and ends with a one-line summary.
func (t Text) Write(w io.Writer, report *api.Report) error {
	out := bufio.NewWriter(w)
	put := func(text string) { _, _ = out.WriteString(text) } // Flush reports the error.
	detailed, afterBrief := 0, false
	for _, f := range report.GetFindings() {
		put(t.findingHeadline(f))
		if afterBrief = f.GetVerdict() == api.Verdict_VERDICT_SAFE || f.GetAccepted() || detailed == DetailedFindings; !afterBrief {
			put(t.details(f) + "\n")
			detailed++
		}
	}
	if afterBrief {
		put("\n")
	}
	if len(t.Advice) > 0 {
		for _, line := range t.Advice {
			put(Printable(line) + "\n")
		}
		put("\n")
	}
	if t.Summary == "" {
		t.Summary = Summary(report)
	}
	put(t.paint(outcomeStyles[report.GetOutcome()], Printable(t.Summary)) + "\n")
	return out.Flush()
}

func (t Text) findingHeadline(f *api.Finding) string {
	level, tag := VerdictName(f.GetVerdict()), f.GetRule()
	if f.GetVerdict() != api.Verdict_VERDICT_SAFE {
		tag += " " + f.GetId()
	}
	if f.GetAccepted() {
		level += ", accepted"
	}
	return t.headline(PosOf(f), verdictStyles[f.GetVerdict()], level, f.GetTitle()) + " " + t.paint(faint, "["+Printable(tag)+"]") + "\n"
}

func (t Text) details(f *api.Finding) string {
	var b strings.Builder
	excerpt := t.excerpt(PosOf(f), verdictStyles[f.GetVerdict()])
	b.WriteString(excerpt)
	row := func(label, text string) {
		if text != "" {
			b.WriteString(t.paint(faint, strings.Repeat(" ", 9-len(label))+label) + " " + Printable(text) + "\n")
		}
	}
	row("was:", f.GetBefore())
	row("now:", f.GetAfter())
	row("verdict:", VerdictsText(f))
	row("peers:", f.GetEffect())
	if witnesses := f.GetWitnesses(); len(witnesses) > 0 {
		w := witnesses[0]
		writer, reader := Sides(w.GetDirection())
		row("proof:", writer+" writes  "+w.GetWritten())
		row("", fmt.Sprintf("%-11s %s", EncodingName(w.GetEncoding()), PayloadText(w)))
		if w.GetRefused() {
			row("", reader+" refuses "+w.GetRead())
		} else {
			row("", reader+" reads   "+w.GetRead())
		}
	} else if f.GetCall() != nil {
		row("proof:", CallText(f.GetCall()))
	} else if reason := f.GetNoWitnessReason(); reason != "" {
		row("proof:", "None. "+reason)
	}
	row("reach:", ReachText(f))
	row("rollout:", RolloutText(f.GetRollout()))
	row("fix:", f.GetRemedy())
	return b.String()
}
