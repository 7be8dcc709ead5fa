package project

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// baseCommit is the files of a merge base, seen from the project's folder.
type baseCommit struct {
	repository *git.Repository
	id         string
	files      *source.Snapshot
}

func (c baseCommit) contractIn(ctx context.Context, folder string) (*shape.Contract, error) {
	return load.ReadFrozenFolder(ctx, c.files, c.id[:8]+":", folder)
}

// isSame reports whether two paths lead to one folder.
func (c baseCommit) isSame(a, b string) bool { return c.files.Identity(a) == c.files.Identity(b) }

func (c baseCommit) hasSettings(dir string) bool {
	_, err := c.files.Stat(path.Join(dir, config.FileName))
	return !source.IsAbsent(err) // Reading them reports any other error.
}

// locate finds the project that a frozen folder belonged to: one whose
// wirefreeze.yaml names it, or else the nearest folder above it with settings or sources.
func (c baseCommit) locate(frozen string) (baseFolder, error) {
	above := c.upFrom(path.Dir(frozen))
	var byDefault string
	for _, dir := range slices.Concat(c.upFrom("."), above) {
		settings, err := config.Read(c.files, dir)
		if isGitFailure(err) {
			return baseFolder{}, err
		}
		// Settings with a fault name no folder.
		if err != nil || !c.isSame(settings.Frozen, frozen) {
			continue
		}
		if settings.Exists {
			return baseFolder{path: frozen, project: dir, isConfigured: true}, nil
		}
		byDefault = dir
	}
	for _, dir := range above {
		sources, err := filesBelow(c.files, dir, source.IsProto)
		if err != nil || len(sources) > 0 || c.hasSettings(dir) {
			isDefault := byDefault != "" && c.isSame(dir, byDefault)
			return baseFolder{path: frozen, project: dir, isConfigured: isDefault}, err
		}
	}
	return baseFolder{path: frozen, project: "."}, nil
}

// upFrom returns a folder and those above it, up to the top of the repository.
func (c baseCommit) upFrom(dir string) []string {
	var dirs []string
	for ; fs.ValidPath(path.Join(c.files.Dir, dir)); dir = path.Join(dir, "..") {
		dirs = append(dirs, dir)
	}
	return dirs
}

// frozenFilesByFolder returns the files in the repository that are named like frozen ones.
func (c baseCommit) frozenFilesByFolder() (map[string][]string, error) {
	names, err := filesBelow(c.files, c.files.Top(), lockfile.IsFileName)
	byFolder := map[string][]string{}
	for _, name := range names {
		byFolder[path.Dir(name)] = append(byFolder[path.Dir(name)], name)
	}
	return byFolder, err
}

// filesBelow returns the files at any depth below dir whose names pass a test. It
// leaves out a commit's submodules, whose projects are their own repositories' business.
func filesBelow(files source.FileSystem, dir string, wanted func(name string) bool) ([]string, error) {
	entries, err := files.ReadDir(dir)
	if source.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	commit, isCommit := files.(*source.Snapshot)
	var names []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git" || isCommit && entry.IsDir() && commit.IsSubmodule(name):
		case entry.IsDir():
			below, err := filesBelow(files, name, wanted)
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		case wanted(entry.Name()):
			names = append(names, name)
		}
	}
	return names, nil
}

// readIfUsable returns a file's content, or nothing for a file that no freeze can
// have read or written, such as a broken link or one past the limit.
func readIfUsable(files source.FileSystem, name string, limit int64) ([]byte, error) {
	data, err := files.ReadFile(name, limit)
	if isGitFailure(err) {
		return nil, err
	}
	return data, nil
}

// isGitFailure tells a commit that cannot be read from one whose files are at fault.
func isGitFailure(err error) bool {
	_, failed := errors.AsType[*git.Error](err)
	return failed
}
