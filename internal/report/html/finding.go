package html

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/report"
)

// Finding is what the template "finding" shows: a finding, or a whole group.
type Finding struct {
	report.Item
	// Href is a link to the finding itself.
	Href string
	// MembersHref leads to a group's members in full. Without it, they are all listed in place.
	MembersHref string
	// Brief findings get one line.
	Brief bool
}

// Anchor is the end of an address that scrolls to a finding.
func Anchor(findingID string) string { return "#f-" + url.PathEscape(findingID) }

// Headline returns the subject without its package, and the rest of the title.
func (f Finding) Headline() []Span {
	subject := strings.TrimPrefix(f.GetSubject(), f.GetPackage()+".")
	rest := strings.TrimPrefix(f.GetTitle(), f.GetSubject())
	return []Span{{Text: Clip(200, subject), Marked: true}, {Text: Clip(400, f.Local(rest))}}
}

// Local drops the finding's own package from the names in a text.
func (f Finding) Local(text string) string { return report.LocalNames(f.Finding, text) }

// Where is the source position as text.
func (f Finding) Where() string { return Clip(200, report.PosOf(f.Finding).String()) }

// Was spells the element before the change, with the words that differ marked.
func (f Finding) Was() []Span { return markChange(f.Local(f.GetBefore()), f.Local(f.GetAfter())) }

// Now spells the element after the change, with the words that differ marked.
func (f Finding) Now() []Span { return markChange(f.Local(f.GetAfter()), f.Local(f.GetBefore())) }

// markChange marks the words of text that other lacks. The space between a
// marked word and an unmarked one is not marked.
func markChange(text, other string) []Span {
	if text == "" {
		return nil
	}
	otherWords := strings.Fields(Clip(500, other))
	var spans []Span
	for _, word := range strings.Split(Clip(500, text), " ") {
		changed := other != "" && !slices.Contains(otherWords, word)
		last := len(spans) - 1
		switch {
		case last < 0:
			spans = append(spans, Span{Text: word, Marked: changed})
		case spans[last].Marked == changed:
			spans[last].Text += " " + word
		case changed:
			spans[last].Text += " "
			spans = append(spans, Span{Text: word, Marked: true})
		default:
			spans = append(spans, Span{Text: " " + word})
		}
	}
	return spans
}

// ReachGroup is one way in which a subject travels.
type ReachGroup struct {
	Label string
	Names []reachName
	// Rest is behind a disclosure.
	Rest []reachName
	// Cut says that there may be more than these.
	Cut bool
}

type reachName struct{ Short, Full string }

// Reaches lists the ways in which the subject travels.
func (f Finding) Reaches() []ReachGroup {
	var groups []ReachGroup
	add := func(label string, names []string, shorten func(string) string) {
		if len(names) == 0 {
			return
		}
		list := make([]reachName, len(names))
		for i, name := range names {
			list[i] = reachName{Short: Clip(80, shorten(name)), Full: Clip(120, name)}
		}
		shown := min(3, len(list))
		cut := report.IsCut(f.GetReach(), names)
		groups = append(groups, ReachGroup{Label: label, Names: list[:shown], Rest: list[shown:], Cut: cut})
	}
	if report.IsAboutRPC(f.Finding) {
		add("Callers of", []string{f.GetSubject()}, report.ShortRPC)
		return groups
	}
	add("Request of", f.GetReach().GetRequests(), report.ShortRPC)
	add("Response of", f.GetReach().GetResponses(), report.ShortRPC)
	add("Event or stored record", f.GetReach().GetRoots(), f.Local)
	return groups
}
