package compat

import (
	"cmp"
	"slices"
	"strings"
)

// aspect is one respect in which an element changed. The zero aspect is no change.
type aspect struct {
	rule                  Rule
	impact                Impact
	title, effect, remedy string
	// link, if its pair is set, adds the differences between two types.
	link link
}

// link says that a finding is as bad as the differences within a pair.
type link struct {
	pair         *pair
	binary, json bool
	// remedy applies only if those differences turn out to be harmful.
	remedy string
}

// describe fills in f from all that changed about its subject, and reports
// whether anything did. The worst aspect names the rule; the first wins a tie.
func (f *Finding) describe(aspects ...aspect) bool {
	aspects = slices.DeleteFunc(aspects, func(a aspect) bool { return a.rule == "" })
	if len(aspects) == 0 {
		return false
	}
	slices.SortStableFunc(aspects, func(a, b aspect) int { return cmp.Compare(b.impact.usual(), a.impact.usual()) })
	f.Rule = aspects[0].rule
	var titles, effects, remedies []string
	for _, a := range aspects {
		f.Impact = f.Impact.and(a.impact)
		titles = appendNew(titles, a.title)
		effects = appendNew(effects, a.effect)
		remedies = appendNew(remedies, a.remedy)
		if a.rule == NumberReused {
			f.takesNumber = true
		}
		if a.link.pair != nil {
			f.links = append(f.links, a.link)
		}
	}
	f.Title = strings.Join(titles, ", and ")
	f.Effect = strings.Join(effects, " ")
	f.Remedy = strings.Join(remedies, " ")
	return true
}

func appendNew(list []string, text string) []string {
	if text == "" || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// joinSentences puts a space between those that are not empty.
func joinSentences(sentences ...string) string {
	text := ""
	for _, sentence := range sentences {
		if text != "" && sentence != "" {
			text += " "
		}
		text += sentence
	}
	return text
}
