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
	// settingsNotes say which of the settings of that time could not be read.
	settingsNotes []string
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
	return b.settingsNotes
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
		if isGitFailure(err) {
			return nil, err
		}
		if err != nil {
			// An error would keep out the very branch that mends the file.
			settings.Policy = gate.StrictestPolicy()
			const format = "The settings at %s cannot be read, so the strictest policy stands in for theirs: %v"
			b.settingsNotes = append(b.settingsNotes, fmt.Sprintf(format, ref, err))
		}
		b.Policies = append(b.Policies, settings.Policy)
	}
	return b, nil
}

// contractAt returns what was frozen of the project in a commit, and the folders
// that hold it. It is empty if nothing was, as when a branch adopts wirefreeze.
func (p *Project) contractAt(
	ctx context.Context, then baseCommit, current *shape.Contract,
) (*shape.Contract, []string, error) {
	ownFolder, err := p.ownFolderAt(then)
	if err != nil {
		return nil, nil, err
	}
	contract := shape.NewContract()
	var folders []string
	if ownFolder != "" {
		contract, err = then.contractIn(ctx, ownFolder)
		if err != nil {
			return nil, nil, err
		}
		if !hasNewPackages(current, contract) {
			return contract, []string{ownFolder}, nil
		}
		folders = append(folders, ownFolder)
	}
	inherited, err := p.inheritedContracts(ctx, then, ownFolder, current)
	if err != nil {
		return nil, nil, err
	}
	for _, former := range inherited {
		contract = union(contract, former.contract)
		folders = append(folders, former.folder)
	}
	return contract, folders, nil
}

// ownFolderAt returns the frozen folder that the project itself had in a commit, or "".
func (p *Project) ownFolderAt(then baseCommit) (string, error) {
	today, err := p.disk.Relative(p.frozenFolder())
	if err != nil {
		return "", err
	}
	folders := []string{today}
	// Settings that cannot be read name no folder. The caller reports them.
	if settings, err := config.Read(then.files, "."); err == nil && p.options.Frozen == "" {
		folders = []string{settings.Frozen, today}
	}
	for _, folder := range folders {
		names, err := load.FrozenFiles(then.files, folder)
		if err != nil || len(names) > 0 {
			return folder, err
		}
	}
	return "", nil
}

func hasNewPackages(current, frozen *shape.Contract) bool {
	known := frozen.OwnPackages()
	for pkg := range current.OwnPackages() {
		if !known[pkg] {
			return true
		}
	}
	return false
}
