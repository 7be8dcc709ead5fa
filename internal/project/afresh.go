package project

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project/history"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// A freeze from a base writes the frozen folder afresh. It forgets what the branch
// only tried, and must lose nothing else.

// openToFreeze takes the folder in any state if the freeze starts from a base,
// since that is how a merge conflict is settled.
func (p *Project) openToFreeze(ctx context.Context, base *gate.Base) (*lockfile.Folder, error) {
	if base == nil {
		return lockfile.Open(ctx, p.FrozenPath())
	}
	if len(p.options.Scope) > 0 {
		// What the scope leaves out stays as the branch has it, if that can be read.
		if folder, err := lockfile.Open(ctx, p.FrozenPath()); err == nil {
			return folder, nil
		}
	}
	return lockfile.Salvage(p.FrozenPath())
}

// requireNamed refuses to overwrite the branch's work in a package that is only
// reached. Where the folder cannot be read, the rest of such a file cannot be kept.
func (p *Project) requireNamed(folder *lockfile.Folder, base *base, written shape.Scope) error {
	if base == nil || len(p.options.Scope) == 0 || !folder.Contract.Blank() {
		return nil
	}
	onBranch, atBase := folder.Texts(), lockfile.Format(base.Contract)
	for _, pkg := range slices.Sorted(maps.Keys(onBranch)) {
		if written.Has(pkg) && !p.options.Scope.Has(pkg) && onBranch[pkg] != atBase[pkg] {
			const format = "%s cannot be read as it is, and this freeze would overwrite " +
				"what the branch has frozen of %s: add --package %[2]s"
			return fmt.Errorf(format, p.FrozenPath(), pkg)
		}
	}
	return nil
}

// relearn returns the history up to the base, if the freeze would drop what the
// branch has learned from it. Only the history can tell such a retired line from
// one that was never merged, so it is read whenever the branch would lose any.
func (p *Project) relearn(
	ctx context.Context, inputs []string, base *base, folder *lockfile.Folder, planned *Result,
) (*history.Past, error) {
	if slices.ContainsFunc(inputs, load.IsRemote) {
		return nil, nil // Such an input has no history.
	}
	next, written := planned.Next()
	dropped := folder.Texts().RetiredLines(written)
	dropped = notIn(next, dropped)
	dropped = notIn(base.Contract, dropped)
	if len(dropped) == 0 {
		return nil, nil
	}
	past, err := p.readHistory(ctx, inputs, base.commit, planned.Current)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether the branch's retired lines were ever merged: %w", err)
	}
	if len(notIn(allLearned(past), dropped)) == len(dropped) {
		return nil, nil
	}
	return past, nil
}

// allLearned includes the numbers that the branch has taken again, so that those are judged.
func allLearned(past *history.Past) *shape.Contract { return past.Memory.WithMemoryOf(past.Committed) }

// notIn returns those of some retired lines that a contract lacks.
func notIn(c *shape.Contract, lines map[lockfile.RetiredLine]bool) map[lockfile.RetiredLine]bool {
	if len(lines) == 0 {
		return nil
	}
	lacking := maps.Clone(lines)
	for line := range lockfile.Format(c).RetiredLines(nil) {
		delete(lacking, line)
	}
	return lacking
}
