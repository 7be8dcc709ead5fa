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
	"github.com/wirefreeze/wirefreeze/internal/parse"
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

// projectOf returns the folder of the project that a frozen folder belonged to.
// That is the first of these:
//
//  1. A project whose wirefreeze.yaml names the folder.
//  2. The folder's parent, if that has settings or sources.
//  3. This project, for which a flag named the folder.
func (c baseCommit) projectOf(frozen string) (string, error) {
	parent := path.Dir(frozen)
	for _, dir := range slices.Concat(c.upFrom("."), c.upFrom(parent)) {
		settings, err := config.Read(c.files, dir)
		if isGitFailure(err) {
			return "", err
		}
		// Settings with a fault name no folder.
		if err == nil && settings.Exists && c.isSame(settings.Frozen, frozen) {
			return dir, nil
		}
	}
	sources, err := c.filesBelow(parent, source.IsProto)
	if len(sources) > 0 || c.hasSettings(parent) {
		return parent, err
	}
	return ".", err
}

// upFrom returns a folder and those above it, up to the top of the repository.
func (c baseCommit) upFrom(dir string) []string {
	var dirs []string
	for ; fs.ValidPath(path.Join(c.files.Dir, dir)); dir = path.Join(dir, "..") {
		dirs = append(dirs, dir)
	}
	return dirs
}

// filesBelow returns the files at any depth below dir whose names pass a test. It
// leaves out submodules, whose projects are their own repositories' business.
func (c baseCommit) filesBelow(dir string, wanted func(name string) bool) ([]string, error) {
	entries, err := c.files.ReadDir(dir)
	if source.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case !entry.IsDir() && wanted(entry.Name()):
			names = append(names, name)
		case entry.IsDir() && !c.files.IsSubmodule(name):
			below, err := c.filesBelow(name, wanted)
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		}
	}
	return names, nil
}

// read returns a file's content, or nil for a file that nothing can have been
// frozen from or into, such as a broken link or one past the limit.
func (c baseCommit) read(name string, limit int64) ([]byte, error) {
	data, err := c.files.ReadFile(name, limit)
	if isGitFailure(err) {
		return nil, err
	}
	return data, nil
}

// frozenFolders returns every frozen folder in the repository.
func (c baseCommit) frozenFolders() ([]string, error) {
	names, err := c.filesBelow(c.files.Top(), lockfile.IsFileName)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, name := range names {
		if slices.Contains(folders, path.Dir(name)) {
			continue
		}
		data, err := c.read(name, lockfile.MaxFileSize)
		if err != nil {
			return nil, err
		}
		if lockfile.IsFrozenText(data) {
			folders = append(folders, path.Dir(name))
		}
	}
	return folders, nil
}

// sourcesOf returns the source files of the project in a folder. Where its
// settings do not lead to them, every source in the folder counts.
func (c baseCommit) sourcesOf(ctx context.Context, dir string) ([]string, error) {
	settings, err := config.Read(c.files, dir)
	if err == nil {
		selection := source.Selection{Paths: settings.Paths, Exclude: settings.Exclude}
		if len(selection.Paths) == 0 {
			selection.Paths = []string{dir}
		}
		var tree *source.Tree
		tree, err = source.Find(ctx, c.files, selection, nil)
		if err == nil {
			return tree.Inputs, nil
		}
	}
	if isGitFailure(err) || ctx.Err() != nil {
		return nil, err
	}
	return c.filesBelow(dir, source.IsProto)
}

// isGitFailure tells a commit that cannot be read from one whose files are at fault.
func isGitFailure(err error) bool {
	_, failed := errors.AsType[*git.Error](err)
	return failed
}

// packagesOf returns the packages of some source files.
func (c baseCommit) packagesOf(names []string) (map[shape.Name]bool, error) {
	packages := map[shape.Name]bool{}
	for _, name := range names {
		data, err := c.read(name, parse.MaxFileSize)
		if err != nil {
			return nil, err
		}
		// Nothing was frozen from a file that does not parse.
		if file, err := load.ReduceFile(name, data); err == nil && data != nil {
			packages[file.Package] = true
		}
	}
	return packages, nil
}
