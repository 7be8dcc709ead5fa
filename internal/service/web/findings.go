package web

import (
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

// findingList is one page of a report's findings, under a search and a filter.
type findingList struct {
	At     address
	Tabs   []html.Tab
	Search string
	Items  []finding
	Pager  pager
	// IsEmpty is set if the whole report has no finding.
	IsEmpty bool
}

// finding is a finding with what the page of a check adds.
type finding struct {
	html.Finding
	Approval *api.Approval
	// Form is nil unless the viewer may approve or revoke this finding.
	Form *approvalForm
}

type approvalForm struct{ Action, Token string }

// A card takes about as much room as this many brief findings.
const linesToACard = 5

// pageOfFindings returns the findings that the address asks for.
func pageOfFindings(at address, r *api.Report) findingList {
	const cardsToAPage = 20
	selected := searchFindings(at.search(), r.GetFindings())
	list := findingList{
		At:      at,
		Tabs:    html.Tabs(selected, at.Query.Get("show")),
		Search:  strings.TrimSpace(at.Query.Get("q")),
		IsEmpty: len(r.GetFindings()) == 0,
	}
	for _, tab := range list.Tabs {
		if tab.Current {
			selected = tab.Findings
		}
	}
	linked := at.Query.Get("finding")
	isLinked := func(f *api.Finding) bool { return f.GetId() == linked }
	selected, list.Pager = paginate(at, selected, cardsToAPage*linesToACard, linesOf, isLinked)
	for _, f := range selected {
		href := at.without("show", "q").With("finding", f.GetId()) + html.Anchor(f.GetId())
		list.Items = append(list.Items, finding{Finding: html.Finding{Finding: f, Href: href, Brief: report.IsSafe(f)}})
	}
	return list
}

func searchFindings(wanted search, findings []*api.Finding) (found []*api.Finding) {
	for _, f := range findings {
		texts := []string{f.GetTitle(), f.GetRule(), f.GetId(), f.GetPosition().GetFile()}
		if slices.ContainsFunc(texts, wanted.matches) {
			found = append(found, f)
		}
	}
	return found
}

func linesOf(f *api.Finding) int {
	if report.IsSafe(f) {
		return 1
	}
	return linesToACard
}
