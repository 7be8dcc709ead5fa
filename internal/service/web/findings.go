package web

import (
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

// findingList is one page of a report's findings and groups, under a search and a filter.
type findingList struct {
	At     address
	Tabs   []html.Tab
	Search string
	Items  []finding
	Pager  pager
	// IsEmpty is set if the whole report has no finding.
	IsEmpty bool
	// Opened is the group whose members are the items, if there is one.
	Opened *html.Finding
}

// finding is a finding or a group, with what the page of a check adds.
type finding struct {
	html.Finding
	Approvals []approval
	// Forms are those that the viewer may use.
	Forms []approvalForm
}

// A card takes about as much room as this many brief findings.
const linesToACard = 5

// pageOfFindings returns the findings that the address asks for.
func pageOfFindings(at address, r *api.Report) findingList {
	const cardsToAPage = 20
	list := findingList{Search: strings.TrimSpace(at.Query.Get("q")), IsEmpty: len(r.GetFindings()) == 0}
	selected := report.Items(r)
	if group, isOpened := openedGroup(at, selected); isOpened {
		list.Opened = &html.Finding{Item: group, Href: linkTo(at, group)}
		selected = asItems(group.Members)
		at = at.setting("group", group.GetId())
	}
	list.At = at
	selected = searchItems(at.search(), selected)
	list.Tabs = html.Tabs(selected, at.Query.Get("show"))
	for _, tab := range list.Tabs {
		if tab.Current {
			selected = tab.Items
		}
	}
	linked := at.Query.Get("finding")
	isLinked := func(it report.Item) bool { return it.GetId() == linked }
	selected, list.Pager = paginate(at, selected, cardsToAPage*linesToACard, linesOf, isLinked)
	for _, it := range selected {
		shown := html.Finding{Item: it, Href: linkTo(at, it), Brief: report.IsSafe(it.Finding)}
		if it.IsGroup() {
			shown.MembersHref = at.without("show", "q").With("group", it.GetId())
		}
		list.Items = append(list.Items, finding{Finding: shown})
	}
	return list
}

// openedGroup returns the group that the address opens, by its ID or by linking to a member.
func openedGroup(at address, items []report.Item) (report.Item, bool) {
	opened, linked := at.Query.Get("group"), at.Query.Get("finding")
	isLinked := func(f *api.Finding) bool { return f.GetId() == linked }
	for _, it := range items {
		if it.IsGroup() && (it.GetId() == opened || slices.ContainsFunc(it.Members, isLinked)) {
			return it, true
		}
	}
	return report.Item{}, false
}

func linkTo(at address, it report.Item) string {
	return at.without("show", "q", "group").With("finding", it.GetId()) + html.Anchor(it.GetId())
}

func asItems(findings []*api.Finding) []report.Item {
	items := make([]report.Item, len(findings))
	for i, f := range findings {
		items[i] = report.Item{Finding: f}
	}
	return items
}

// searchItems returns the items that match. Of a group that does not, it returns the members that do.
func searchItems(wanted search, items []report.Item) []report.Item {
	var found []report.Item
	for _, it := range items {
		texts := []string{it.GetTitle(), it.GetRule(), it.GetId(), it.GetPosition().GetFile()}
		if slices.ContainsFunc(texts, wanted.matches) {
			found = append(found, it)
		} else {
			found = append(found, searchItems(wanted, asItems(it.Members))...)
		}
	}
	return found
}

func linesOf(it report.Item) int {
	if report.IsSafe(it.Finding) {
		return 1
	}
	return linesToACard
}
