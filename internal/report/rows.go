package report

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// row is one labelled part of a finding's details.
type row struct {
	label string
	lines []string
}

// The labels of the rows that spell the element before and after the change.
const (
	wasLabel = "was"
	nowLabel = "now"
)

func (r row) equals(other row) bool {
	return r.label == other.label && slices.Equal(r.lines, other.lines)
}

// rowsOf returns the details that the plain-text formats give of an item.
func rowsOf(it Item) []row {
	f := it.Finding
	return slices.DeleteFunc([]row{
		{"group", memberLines(it)},
		{wasLabel, []string{LocalNames(f, f.GetBefore())}},
		{nowLabel, []string{LocalNames(f, f.GetAfter())}},
		{"verdict", []string{VerdictsText(f)}},
		{"peers", []string{LocalNames(f, f.GetEffect())}},
		{"proof", proofLines(f)},
		{"reach", []string{ReachText(f)}},
		{"hurts", []string{AffectedText(f.GetAffected())}},
		{"rollout", []string{RolloutText(f.GetRollout())}},
		{"fix", []string{LocalNames(f, f.GetRemedy())}},
	}, func(r row) bool { return len(r.lines) == 0 || r.lines[0] == "" })
}

// membersListed is how many members of a group get a line.
const membersListed = 6

// memberLines counts a group's members, and lists the first few.
func memberLines(it Item) []string {
	if !it.IsGroup() {
		return nil
	}
	listed := it.Members
	if len(listed) > membersListed {
		listed = listed[:membersListed-1]
	}
	lines := []string{it.MembersText()}
	for _, f := range listed {
		title := LocalNames(it.Finding, f.GetTitle())
		if f.GetVerdict() != it.GetVerdict() || f.GetAccepted() {
			title = verdictText(f) + ": " + title
		}
		if !IsSafe(f) {
			title += " [" + f.GetId() + "]"
		}
		lines = append(lines, "- "+title)
	}
	if more := len(it.Members) - len(listed); more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more, which the JSON and HTML formats list", more))
	}
	return lines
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
