package page

import (
	"fmt"
	"io"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// Check is the page that a CI job links to.
type Check struct {
	*api.GetCheckResponse
	At Address
	// Head is the line's revision now.
	Head int64
	// FormToken is set for a viewer who may approve.
	FormToken string
}

func (c Check) frame() (string, string, []Link) {
	contract := c.GetCheck().GetContract()
	return "check", outcomeMark(c.GetCheck().GetOutcome()).Word + ": " + contract, []Link{{contract, ContractPath(contract)}, {Text: "Check"}}
}

// Next says in a sentence what is left to do.
func (c Check) Next() string {
	check := c.GetCheck()
	switch unapproved := int(check.GetUnapproved()); {
	case unapproved > 0 && c.FormToken != "":
		return report.Plural(unapproved, "finding") + " must be fixed in the source, or approved below."
	case unapproved > 0:
		return report.Plural(unapproved, "finding") + " must be fixed in the source, or approved by somebody with the approve role."
	case check.GetOutcome() == api.Outcome_OUTCOME_UNFROZEN:
		return "The changes are safe, but this contract's policy wants them frozen first."
	case len(c.GetReport().GetFindings()) == 0:
		return "Nothing that a peer can notice has changed."
	case !check.GetPassedWhenRun() && c.Head == check.GetRevision():
		return "Everything that failed has been approved. Run the CI job again. The changes are not yet frozen."
	case c.Head == check.GetRevision():
		return "The changes are not yet frozen. Run wirefreeze freeze once they are merged."
	}
	return "The changes were not frozen when this check ran."
}

// Findings returns the page of findings that the address asks for.
func (c Check) Findings() FindingList {
	approvals := map[string]*api.Approval{}
	for _, a := range c.GetApprovals() {
		approvals[a.GetFindingId()] = a
	}
	list := pageOfFindings(c.At, c.GetReport())
	for i := range list.Items {
		f := &list.Items[i]
		f.Approval = approvals[f.GetId()]
		if isOpen := f.Approval != nil && f.Approval.GetUsedBy() == 0; c.FormToken != "" && isOpen {
			f.Form = &approvalForm{c.At.Path + "/revoke", c.FormToken}
		} else if c.FormToken != "" && f.GetFails() && !isSafe(f.Finding) {
			f.Form = &approvalForm{c.At.Path + "/approve", c.FormToken}
		}
	}
	return list
}

// Comparison shows the changes between two revisions.
type Comparison struct {
	Contract string
	Old, New int64
	Report   *api.Report
	At       Address
}

func (c Comparison) frame() (string, string, []Link) {
	title := fmt.Sprintf("Revision %d to %d", c.Old, c.New)
	return "comparison", title + ": " + c.Contract, []Link{{c.Contract, ContractPath(c.Contract)}, {Text: title}}
}

// Findings is as for Check. History passes no gate, so nothing in it is failing.
func (c Comparison) Findings() FindingList {
	for _, f := range c.Report.GetFindings() {
		f.Fails = false
	}
	return pageOfFindings(c.At, c.Report)
}

// file is a report that stands alone.
type file struct{ *api.Report }

func (f file) frame() (string, string, []Link) { return "file", report.Summary(f.Report), nil }

// Findings has all of them, in full as far as they have witnesses.
func (f file) Findings() FindingList {
	list, all := filterFindings(Address{}, f.Report)
	list.InFile = true
	for i, item := range all {
		list.Items = append(list.Items, finding{Finding: item, Href: "#f-" + item.GetId(), Brief: isSafe(item) || i >= report.MaxWitnessed})
	}
	return list
}

// WriteReport writes a report as one HTML file that needs no server.
func WriteReport(w io.Writer, r *api.Report) error { return write(w, nil, file{r}) }
