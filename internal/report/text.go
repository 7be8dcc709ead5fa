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
	verdictStyles = map[api.Verdict]style{
		api.Verdict_VERDICT_SAFE:     green,
		api.Verdict_VERDICT_RISKY:    yellow,
		api.Verdict_VERDICT_BREAKING: red,
	}
	outcomeStyles = map[api.Outcome]style{
		api.Outcome_OUTCOME_PASSED:   green,
		api.Outcome_OUTCOME_UNFROZEN: yellow,
		api.Outcome_OUTCOME_FAILED:   red,
	}
)

// Write prints the findings, worst first, and ends with a one-line summary.
func (t Text) Write(w io.Writer, report *api.Report) error {
	out := bufio.NewWriter(w)
	put := func(text string) { _, _ = out.WriteString(text) } // Flush reports the error.
	detailed := 0
	// above is the last finding, if it was explained in full.
	var above *api.Finding
	for _, f := range report.GetFindings() {
		put(t.findingHeadline(f))
		if IsSafe(f) || f.GetAccepted() || detailed == DetailedFindings {
			above = nil
			continue
		}
		put(t.details(f, above) + "\n")
		above = f
		detailed++
	}
	if endsBriefly := above == nil && len(report.GetFindings()) > 0; endsBriefly {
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
	level := convert.VerdictName(f.GetVerdict())
	if f.GetAccepted() {
		level += ", accepted"
	}
	headline := t.headline(PosOf(f), verdictStyles[f.GetVerdict()], level, f.GetTitle())
	return headline + " " + t.paint(faint, "["+Printable(ruleTag(f))+"]") + "\n"
}

// ruleTag is a finding's rule, with its ID if it is one that can be accepted.
func ruleTag(f *api.Finding) string {
	if IsSafe(f) {
		return f.GetRule()
	}
	return f.GetRule() + " " + f.GetId()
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
		isElement := r.label == wasLabel || r.label == nowLabel
		if !isElement && slices.ContainsFunc(above, r.equals) {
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
