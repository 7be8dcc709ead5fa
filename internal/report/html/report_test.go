package html_test

import (
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

func TestNotesAreShownAsText(t *testing.T) {
	// A report without findings needs its notes the most: they say what a pass did not cover.
	r := &api.Report{Outcome: api.Outcome_OUTCOME_PASSED, Notes: []string{"The base has <b>no</b> files.", "Second."}}
	var page strings.Builder
	if err := html.WriteReport(&page, r); err != nil {
		t.Fatal(err)
	}
	notes := []string{"Note:</strong> The base has &lt;b&gt;no&lt;/b&gt; files.", "Note:</strong> Second."}
	for _, want := range notes {
		if !strings.Contains(page.String(), want) {
			t.Errorf("want %q in:\n%s", want, page.String())
		}
	}
}
