package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// historyLines say what was found in the git history.
func historyLines(result *project.FreezeResult) []string {
	past := result.Past
	var lines []string
	for _, reuse := range past.Reuses {
		if result.Covers(reuse.Package, reuse.Subject.Parent()) {
			when := cmp.Or(reuse.Commit, "(now)")
			lines = append(lines, fmt.Sprintf("  %-8.8s  %s %s", when, reuse.Subject, reuse.Title))
		}
	}
	if lines != nil {
		const heading = "These numbers were already reused. Data from before each commit may be misread:"
		lines = slices.Concat([]string{heading}, lines, []string{""})
	}
	retired := 0
	for name, memory := range past.Memory.Retired {
		if result.Covers(memory.Package, name) {
			retired += len(memory.Fields) + len(memory.Values)
		}
	}
	read := report.Plural(past.Commits-past.Skipped, "commit")
	const format = "Read %s and skipped %d that did not parse. Fields and values retired: %d. Rpcs retired: %d."
	return append(lines, fmt.Sprintf(format, read, past.Skipped, retired, len(past.Memory.RetiredRPCs)))
}
