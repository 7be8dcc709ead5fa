package html

import (
	"io"
	"sync"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// Parsed on first use, so that a command that prints text does not pay for it.
var reportTemplates = sync.OnceValue(parseTemplates)

// WriteReport writes a report as one HTML file that needs no server.
func WriteReport(w io.Writer, r *api.Report) error {
	return reportTemplates().WritePage(w, Frame{Title: report.Summary(r)}, "file", file{r})
}

// file is a report that stands alone.
type file struct{ *api.Report }

// Tabs returns the filters to choose from. The style sheet applies them.
func (f file) Tabs() []Tab { return Tabs(report.Items(f.Report), "") }

// Items returns all the findings and groups, in full as far as they have witnesses.
func (f file) Items() []Finding {
	var items []Finding
	for i, it := range report.Items(f.Report) {
		items = append(items, Finding{
			Item:  it,
			Href:  Anchor(it.GetId()),
			Brief: report.IsSafe(it.Finding) || i >= report.MaxWitnessed,
		})
	}
	return items
}
