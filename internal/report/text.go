package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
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
	// Link is the address of the report on a service, if it has one.
	Link string
}

func (t Text) summary(r *api.Report) string { return cmp.Or(t.Summary, Summary(r)) }

// closing returns the notes, the advice and the link.
func (t Text) closing(r *api.Report) []string {
	lines := slices.Concat(NoteLines(r), t.Advice)
	if t.Link != "" {
		lines = append(lines, "Report: "+t.Link)
	}
	return lines
}

// NoteLines returns a line for each of a report's notes.
func NoteLines(r *api.Report) []string {
	var lines []string
	for _, note := range r.GetNotes() {
		lines = append(lines, "Note: "+note)
	}
	return lines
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
	var above *api.Finding
	for _, f := range report.GetFindings() {
		put(t.findingHeadline(f))
		if afterBrief = f.GetVerdict() == api.Verdict_VERDICT_SAFE || f.GetAccepted() || detailed == DetailedFindings; !afterBrief {
			put(t.details(f, above) + "\n")
			detailed, above = detailed+1, f
		} else {
			above = nil
		}
	}
	if afterBrief {
		put("\n")
	}
	if closing := t.closing(report); len(closing) > 0 {
		for _, line := range closing {
			put(Printable(line) + "\n")
		}
		put("\n")
	}
	put(t.paint(outcomeStyles[report.GetOutcome()], Printable(t.summary(report))) + "\n")
	return out.Flush()
}

func (t Text) findingHeadline(f *api.Finding) string {
	level, tag := convert.VerdictName(f.GetVerdict()), f.GetRule()
	if f.GetVerdict() != api.Verdict_VERDICT_SAFE {
		tag += " " + f.GetId()
	}
	if f.GetAccepted() {
		level += ", accepted"
	}
	return t.headline(PosOf(f), verdictStyles[f.GetVerdict()], level, f.GetTitle()) + " " + t.paint(faint, "["+Printable(tag)+"]") + "\n"
}

// row is one labelled part of a finding's details.
type row struct {
	label string
	lines []string
}

// details leaves out what the finding above has just said, so that twenty
// removals read as a list and what differs among them stands out.
func (t Text) details(f, above *api.Finding) string {
	var b strings.Builder
	if above == nil || PosOf(f) != PosOf(above) {
		b.WriteString(t.excerpt(PosOf(f), verdictStyles[f.GetVerdict()]))
	}
	rows := rowsOf(f)
	if above.GetRule() == f.GetRule() {
		rows = withoutRepeats(rows, rowsOf(above))
	}
	for _, r := range rows {
		label := r.label + ":"
		for _, line := range r.lines {
			b.WriteString(t.paint(faint, fmt.Sprintf("%9s", label)) + " " + Printable(line) + "\n")
			label = ""
		}
	}
	return b.String()
}

func withoutRepeats(rows, above []row) []row {
	var kept []row
	var repeated []string
	for _, r := range rows {
		isElement := r.label == "was" || r.label == "now"
		if !isElement && slices.ContainsFunc(above, func(a row) bool { return a.label == r.label && slices.Equal(a.lines, r.lines) }) {
			repeated = append(repeated, r.label)
		} else {
			kept = append(kept, r)
		}
	}
	if len(repeated) < 2 {
		return rows // Pointing at one row is no shorter than the row.
	}
	return append(kept, row{"same", []string{listText(repeated) + " as above"}})
}

func rowsOf(f *api.Finding) []row {
	return slices.DeleteFunc([]row{
		{"was", []string{LocalNames(f, f.GetBefore())}},
		{"now", []string{LocalNames(f, f.GetAfter())}},
		{"verdict", []string{VerdictsText(f)}},
		{"peers", []string{LocalNames(f, f.GetEffect())}},
		{"proof", proofLines(f)},
		{"reach", []string{ReachText(f)}},
		{"hurts", []string{AffectedText(f.GetAffected())}},
		{"rollout", []string{RolloutText(f.GetRollout())}},
		{"fix", []string{LocalNames(f, f.GetRemedy())}},
	}, func(r row) bool { return len(r.lines) == 0 || r.lines[0] == "" })
}

func proofLines(f *api.Finding) []string {
	switch {
	case len(f.GetWitnesses()) > 0:
		w := f.GetWitnesses()[0]
		writer, reader := Sides(w.GetDirection())
		reads := " reads   "
		if w.GetRefused() {
			reads = " refuses "
		}
		return []string{
			writer + " writes  " + w.GetWritten(),
			fmt.Sprintf("%-11s %s", convert.EncodingName(w.GetEncoding()), PayloadText(w)),
			reader + reads + w.GetRead(),
		}
	case f.GetCall() != nil:
		return []string{CallText(f.GetCall())}
	case f.GetNoWitnessReason() != "":
		return []string{"None. " + f.GetNoWitnessReason()}
	}
	return nil
}
