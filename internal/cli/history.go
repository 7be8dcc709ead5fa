package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/project/history"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// historyLines say what was found in the git history.
func historyLines(past *history.Past, scope shape.Scope) []string {
	var lines []string
	for _, reuse := range past.Reuses {
		if scope.Has(reuse.Package) {
			when := cmp.Or(reuse.Commit, "(now)")
			lines = append(lines, fmt.Sprintf("  %-8.8s  %s %s", when, reuse.Subject, reuse.Title))
		}
	}
	if lines != nil {
		const heading = "These numbers were already reused. Data from before each commit may be misread:"
		lines = slices.Concat([]string{heading}, lines, []string{""})
	}
	retired := 0
	for _, memory := range past.Memory.Retired {
		if scope.Has(memory.Package) {
			retired += len(memory.Fields) + len(memory.Values)
		}
	}
	read := report.Plural(past.Commits-past.Skipped, "commit")
	const format = "Read %s and skipped %d that did not parse. Fields and values retired: %d. Rpcs retired: %d."
	return append(lines, fmt.Sprintf(format, read, past.Skipped, retired, len(past.Memory.RetiredRPCs)))
}
