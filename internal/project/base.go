package project

import (
	"context"
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// base is the project as it was where a branch started. A nil base is none.
type base struct {
	gate.Base
	// isHead is set if no commit has been made since.
	isHead bool
	// faults say which of the settings of that time could not be read.
	faults []string
}

func (b *base) forGate() *gate.Base {
	if b == nil {
		return nil
	}
	return &b.Base
}

func (b *base) notes() []string {
	if b == nil {
		return nil
	}
	return b.faults
}

// base reads the project at the merge base with ref, or returns nil if ref is empty.
func (p *Project) base(ctx context.Context, ref string, current *shape.Contract) (*base, error) {
	if ref == "" {
		return nil, nil
	}
	repository, err := git.Open(ctx, string(p.disk))
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	commit, err := repository.MergeBase(ctx, ref)
	if err != nil {
		return nil, err
	}
	head, err := repository.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	files, err := repository.Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	then := baseCommit{files: files, label: commit[:8] + ":"}
	contract, folders, err := p.contractAt(ctx, then, current)
	if err != nil {
		return nil, fmt.Errorf("at the merge base with %s: %w", ref, err)
	}

	b := &base{Base: gate.Base{Name: ref, Contract: contract}, isHead: commit == head}
	for _, folder := range folders {
		_, settings, err := then.projectOf(folder)
		if err != nil {
			// An error would keep out the very branch that mends the file.
			settings.Policy = gate.StrictestPolicy()
			const format = "The settings at %s cannot be read, so the strictest policy stands in for theirs: %v"
			b.faults = append(b.faults, fmt.Sprintf(format, ref, err))
		}
		b.Policies = append(b.Policies, settings.Policy)
	}
	return b, nil
}

// contractAt returns the project's frozen contract in a commit, and the folders
// that hold it. It is empty if there was none, as when a branch adopts wirefreeze.
func (p *Project) contractAt(
	ctx context.Context, then baseCommit, current *shape.Contract,
) (*shape.Contract, []string, error) {
	today, err := p.disk.Relative(p.frozenFolder())
	if err != nil {
		return nil, nil, err
	}
	folders := []string{today}
	// Settings that cannot be read name no folder. The caller reports them.
	if settings, err := config.Read(then.files, "."); err == nil && p.options.Frozen == "" {
		folders = []string{settings.Frozen, today}
	}
	for _, folder := range folders {
		names, err := load.FrozenFiles(then.files, folder)
		if err != nil {
			return nil, nil, err
		}
		if len(names) > 0 {
			contract, err := then.contractIn(ctx, folder)
			return contract, []string{folder}, err
		}
	}
	return p.movedContract(ctx, then, current)
}
