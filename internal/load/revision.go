package load

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const gitPrefix = "git:"

// revision loads git:REF or git:REF:PATH.
func (l *Loader) revision(ctx context.Context, input string) (*shape.Contract, error) {
	ref, dir, _ := strings.Cut(strings.TrimPrefix(input, gitPrefix), ":")
	if ref == "" || strings.HasPrefix(ref, "//") {
		return nil, fmt.Errorf("%s: write a revision of this repository as git:REF or git:REF:DIR", input)
	}
	repository, err := git.Open(ctx, string(l.Disk))
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	commit, err := repository.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	files, err := repository.Snapshot(ctx, commit)
	if err != nil {
		return nil, err
	}
	var inputs []string
	if dir != "" {
		inputs = append(inputs, dir)
	}
	contract, err := l.LoadRevision(ctx, files, ref+":", inputs)
	if err != nil && !strings.Contains(err.Error(), ref+":") {
		err = fmt.Errorf("at %s: %w", ref, err)
	}
	return contract, err
}

// LoadRevision is Load within a commit's files, whose names get a label in
// positions. The commit's own wirefreeze.yaml says where its sources are.
func (l *Loader) LoadRevision(ctx context.Context, commit *source.Snapshot, label string, inputs []string) (*shape.Contract, error) {
	files := overlay{Snapshot: commit, disk: l.Disk}
	then := *l
	then.Config.Declared = nil // Those are places in today's settings.
	if _, err := commit.Stat(config.FileName); err == nil {
		then.Config.Paths = nil
	}
	then.Config.Paths = slices.DeleteFunc(slices.Clone(then.Config.Paths), func(root string) bool { return !exists(commit, root) })
	var err error
	if then.Config, err = withOwnSettings(commit, ".", then.Config); err != nil {
		return nil, err
	}
	// Dependencies are often kept out of git, and old ones are then past having.
	then.Config.Include = slices.DeleteFunc(slices.Clone(then.Config.Include), func(dir string) bool {
		if !exists(commit, dir) && exists(l.Disk, dir) {
			files.fromDisk = append(files.fromDisk, path.Clean(dir))
		}
		return !exists(files, dir)
	})
	contract, err := then.local(ctx, files, label, inputs)
	return then.nonEmpty(inputs, contract, err)
}

func exists(files source.FileSystem, name string) bool {
	_, err := files.Stat(name)
	return err == nil
}

// overlay is a commit with some folders from the disk.
type overlay struct {
	*source.Snapshot
	disk     source.Disk
	fromDisk []string
}

func (o overlay) holder(name string) source.FileSystem {
	name = path.Clean(name)
	if slices.ContainsFunc(o.fromDisk, func(dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }) {
		return o.disk
	}
	return o.Snapshot
}

func (o overlay) Stat(name string) (fs.FileInfo, error) { return o.holder(name).Stat(name) }

func (o overlay) ReadFile(name string, limit int64) ([]byte, error) {
	return o.holder(name).ReadFile(name, limit)
}

// Base returns the frozen contract at the merge base with ref. It is empty if
// there was none, as when a branch first adopts wirefreeze.
func (l *Loader) Base(ctx context.Context, ref string) (*shape.Contract, error) {
	repository, err := git.Open(ctx, string(l.Disk))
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
	dirs, err := l.baseFolders(files)
	switch {
	case err != nil:
		return nil, fmt.Errorf("at the merge base with %s: %w", ref, err)
	case len(dirs) == 0:
		return shape.NewContract(), nil
	case len(dirs) > 1:
		return nil, fmt.Errorf("at the merge base with %s there is no frozen contract in %s, and those in %s are gone since: move one project at a time",
			ref, l.Config.Frozen, strings.Join(dirs, " and "))
	}
	return readFrozenFolder(ctx, files, commit[:8]+":", dirs[0])
}

// baseFolders returns the folders that may have held this project's contract,
// so that moving the contract or the project hides nothing.
func (l *Loader) baseFolders(commit *source.Snapshot) ([]string, error) {
	dir, err := l.Disk.Relative(l.Config.Frozen)
	if err != nil || len(frozenFiles(commit, dir)) > 0 {
		return []string{dir}, err
	}
	if then, err := config.Read(commit, "."); err == nil && exists(commit, config.FileName) && len(frozenFiles(commit, then.Frozen)) > 0 {
		if now, err := config.Read(l.Disk, "."); err == nil && now.Frozen != then.Frozen {
			return []string{then.Frozen}, nil
		}
	}
	var gone []string
	var walk func(dir string)
	walk = func(dir string) {
		if names := frozenFiles(commit, dir); len(names) > 0 && len(frozenFiles(l.Disk, dir)) == 0 {
			if data, _ := commit.ReadFile(names[0], lockfile.MaxFileSize); lockfile.IsFrozenText(data) {
				gone = append(gone, dir)
			}
		}
		entries, _ := commit.ReadDir(dir)
		for _, entry := range entries {
			if entry.IsDir() {
				walk(path.Join(dir, entry.Name()))
			}
		}
	}
	walk(commit.Top())
	return gone, nil
}
