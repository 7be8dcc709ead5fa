package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/project/history"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// learn returns frozen with the memory of the git history added, and lines that
// say what was found there.
func (p *project) learn(ctx context.Context, inputs []string, frozen, current *shape.Contract, scope shape.Scope) (*shape.Contract, []string, error) {
	if slices.ContainsFunc(inputs, load.IsRemote) {
		return nil, nil, errors.New("--history needs the sources in the work tree as its input")
	}
	progress := newProgress(p.stderr, "Reading history: %d of %d commits")
	defer progress.clear()
	past, err := history.Learn(ctx, p.Loader, inputs, current, progress.update)
	if err != nil {
		return nil, nil, err
	}
	var lines []string
	for _, reuse := range past.Reuses {
		if scope.Has(reuse.Package) {
			lines = append(lines, fmt.Sprintf("  %-8.8s  %s %s", cmp.Or(reuse.Commit, "(now)"), reuse.Subject, reuse.Title))
		}
	}
	if lines != nil {
		lines = slices.Concat([]string{"These numbers were already reused. Data from before each commit may be misread:"}, lines, []string{""})
	}
	retired := 0
	for _, memory := range past.Memory.Retired {
		if scope.Has(memory.Package) {
			retired += len(memory.Fields) + len(memory.Values)
		}
	}
	lines = append(lines, fmt.Sprintf("Read %s and skipped %d that did not parse. Fields and values retired: %d. Rpcs retired: %d.", report.Plural(past.Commits-past.Skipped, "commit"),
		past.Skipped, retired, len(past.Memory.RetiredRPCs)))
	return compat.Remembering(frozen, past.Memory), lines, nil
}
