package project

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// base returns the project as it was at the merge base with ref, or nil if ref is empty.
func (p *Project) base(ctx context.Context, ref string) (*gate.Base, error) {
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
	files, err := repository.Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	dirs, err := p.baseFolders(files)
	switch {
	case err != nil:
		return nil, fmt.Errorf("at the merge base with %s: %w", ref, err)
	case len(dirs) == 0:
		return &gate.Base{Name: ref, Contract: shape.NewContract()}, nil
	case len(dirs) > 1:
		return nil, fmt.Errorf("at the merge base with %s there is no frozen contract in %s, and those in %s are gone since: move one project at a time",
			ref, p.frozenFolder(), strings.Join(dirs, " and "))
	}
	contract, err := load.ReadFrozenFolder(ctx, files, commit[:8]+":", dirs[0])
	return &gate.Base{Name: ref, Contract: contract}, err
}

// baseFolders returns the folders that may have held this project's contract,
// so that moving the contract or the project hides nothing.
func (p *Project) baseFolders(commit *source.Snapshot) ([]string, error) {
	dir, err := p.disk.Relative(p.frozenFolder())
	if err != nil {
		return nil, err
	}
	if names, err := load.FrozenFiles(commit, dir); err != nil || len(names) > 0 {
		return []string{dir}, err
	}
	then, err := config.Read(commit, ".")
	if err == nil && then.Exists && p.config.Frozen != then.Frozen {
		if names, err := load.FrozenFiles(commit, then.Frozen); err != nil || len(names) > 0 {
			return []string{then.Frozen}, err
		}
	}
	var gone []string
	var walk func(dir string) error
	walk = func(dir string) error {
		names, err := load.FrozenFiles(commit, dir)
		if err != nil {
			return err
		}
		if len(names) > 0 {
			now, err := load.FrozenFiles(p.disk, dir)
			if err != nil {
				return err
			}
			data, err := commit.ReadFile(names[0], lockfile.MaxFileSize)
			if _, gitFailed := errors.AsType[*git.Error](err); gitFailed {
				return err
			}
			if len(now) == 0 && lockfile.IsFrozenText(data) {
				gone = append(gone, dir)
			}
		}
		entries, _ := commit.ReadDir(dir)
		for _, entry := range entries {
			if entry.IsDir() && !commit.IsSubmodule(path.Join(dir, entry.Name())) {
				if err := walk(path.Join(dir, entry.Name())); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err = walk(commit.Top())
	return gone, err
}
