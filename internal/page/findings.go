package page

import (
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// FindingList is one page of a report's findings, under a filter.
type FindingList struct {
	At      Address
	Tabs    []tab
	Search  string
	Items   []finding
	Pager   pager
	IsEmpty bool
	// InFile is set where there is no server to filter or page.
	InFile bool
}

type tab struct {
	Key, Text, Href string
	Count           int
	Current         bool
}

// finding is a finding with what the page around it adds.
type finding struct {
	*api.Finding
	Href string
	// Brief findings get one line.
	Brief    bool
	Approval *api.Approval
	// Form is nil unless the viewer may approve or revoke this finding.
	Form *approvalForm
}

type approvalForm struct{ Action, Token string }

var filters = []struct {
	key, text string
	keeps     func(*api.Finding) bool
}{
	{"", "All", func(*api.Finding) bool { return true }},
	{"failing", "Failing", (*api.Finding).GetFails},
	{"breaking", "Breaking", func(f *api.Finding) bool { return f.GetVerdict() == api.Verdict_VERDICT_BREAKING }},
	{"risky", "Risky", func(f *api.Finding) bool { return f.GetVerdict() == api.Verdict_VERDICT_RISKY }},
	{"safe", "Safe", isSafe},
}

func isSafe(f *api.Finding) bool { return f.GetVerdict() == api.Verdict_VERDICT_SAFE }

// filterFindings returns the list without its items, and the findings that the
// address selects.
func filterFindings(at Address, r *api.Report) (FindingList, []*api.Finding) {
	list := FindingList{At: at, Search: strings.TrimSpace(at.Query.Get("q")), IsEmpty: len(r.GetFindings()) == 0}
	search := strings.ToLower(list.Search)
	found := slices.DeleteFunc(slices.Clone(r.GetFindings()), func(f *api.Finding) bool {
		return search != "" && !slices.ContainsFunc([]string{f.GetTitle(), f.GetRule(), f.GetId(), f.GetPosition().GetFile()}, func(text string) bool {
			return strings.Contains(strings.ToLower(text), search)
		})
	})
	selected := found
	for _, filter := range filters {
		kept := slices.DeleteFunc(slices.Clone(found), func(f *api.Finding) bool { return !filter.keeps(f) })
		current := filter.key == at.Query.Get("show")
		if current {
			selected = kept
		}
		if len(kept) > 0 || current {
			list.Tabs = append(list.Tabs, tab{filter.key, filter.text, at.With("show", filter.key), len(kept), current})
		}
	}
	return list, selected
}

func pageOfFindings(at Address, r *api.Report) FindingList {
	const cards, linesToACard = 20, 5
	list, selected := filterFindings(at, r)
	weight := func(f *api.Finding) int {
		if isSafe(f) {
			return 1
		}
		return linesToACard
	}
	linked := at.Query.Get("finding")
	selected, list.Pager = paginate(at, selected, cards*linesToACard, weight, func(f *api.Finding) bool { return f.GetId() == linked })
	for _, f := range selected {
		list.Items = append(list.Items, finding{Finding: f, Brief: isSafe(f), Href: at.With("show", "", "q", "", "finding", f.GetId()) + "#f-" + f.GetId()})
	}
	return list
}

// Headline returns the subject without its package, and the rest of the title.
func (f finding) Headline() []span {
	rest := strings.TrimPrefix(f.GetTitle(), f.GetSubject())
	return []span{{clip(200, strings.TrimPrefix(f.GetSubject(), f.GetPackage()+".")), true}, {clip(400, f.Local(rest)), false}}
}

// Local drops the finding's own package from the names in a text.
func (f finding) Local(text string) string { return report.LocalNames(f.Finding, text) }

// Where is the source position as text.
func (f finding) Where() string { return clip(200, report.PosOf(f.Finding).String()) }

// Was and Now spell the element with the words that differ marked.
func (f finding) Was() []span { return markChange(f.Local(f.GetBefore()), f.Local(f.GetAfter())) }
func (f finding) Now() []span { return markChange(f.Local(f.GetAfter()), f.Local(f.GetBefore())) }

func markChange(text, other string) []span {
	if text == "" {
		return nil
	}
	theirs := strings.Fields(clip(500, other))
	var spans []span
	for i, word := range strings.Split(clip(500, text), " ") {
		changed := other != "" && !slices.Contains(theirs, word)
		switch last := len(spans) - 1; {
		case i > 0 && spans[last].Marked == changed:
			spans[last].Text += " " + word
		case i > 0 && changed:
			spans[last].Text += " "
			spans = append(spans, span{word, true})
		case i > 0:
			spans = append(spans, span{" " + word, false})
		default:
			spans = append(spans, span{word, changed})
		}
	}
	return spans
}

// reachGroup is one way in which a subject travels.
type reachGroup struct {
	Label string
	Names []reachName
	// Rest is behind a disclosure.
	Rest []reachName
	Cut  bool
}

type reachName struct{ Short, Full string }

// Reaches lists the ways in which the subject travels.
func (f finding) Reaches() []reachGroup {
	const shown = 3
	var groups []reachGroup
	add := func(label string, names []string, shorten func(string) string) {
		list := make([]reachName, len(names))
		for i, name := range names {
			list[i] = reachName{clip(80, shorten(name)), clip(120, name)}
		}
		if n := min(shown, len(list)); n > 0 {
			groups = append(groups, reachGroup{label, list[:n], list[n:], report.IsCut(f.GetReach(), names)})
		}
	}
	if strings.HasPrefix(f.GetRule(), "rpc-") {
		add("Callers of", []string{f.GetSubject()}, report.ShortRPC)
		return groups
	}
	add("Request of", f.GetReach().GetRequests(), report.ShortRPC)
	add("Response of", f.GetReach().GetResponses(), report.ShortRPC)
	add("Event or stored record", f.GetReach().GetRoots(), f.Local)
	return groups
}
