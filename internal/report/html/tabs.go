package html

import (
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// Tab is a filter, with the items that pass it.
type Tab struct {
	// Key names the filter in an address and in the style sheet. It is empty for "All".
	Key, Text string
	Items     []report.Item
	Current   bool
}

var filters = []struct {
	key, text string
	keeps     func(*api.Finding) bool
}{
	{"", "All", func(*api.Finding) bool { return true }},
	{"failing", "Failing", (*api.Finding).GetFails},
	{"breaking", "Breaking", func(f *api.Finding) bool { return f.GetVerdict() == api.Verdict_VERDICT_BREAKING }},
	{"risky", "Risky", func(f *api.Finding) bool { return f.GetVerdict() == api.Verdict_VERDICT_RISKY }},
	{"safe", "Safe", report.IsSafe},
}

// Tabs returns the filters that some item passes, and the one with the current key.
func Tabs(items []report.Item, current string) []Tab {
	var tabs []Tab
	for _, filter := range filters {
		tab := Tab{Key: filter.key, Text: filter.text, Current: filter.key == current}
		for _, it := range items {
			if filter.keeps(it.Finding) {
				tab.Items = append(tab.Items, it)
			}
		}
		if len(tab.Items) > 0 || tab.Current {
			tabs = append(tabs, tab)
		}
	}
	return tabs
}
