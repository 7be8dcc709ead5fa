// Package source finds the .proto files that make up a contract, and the files
// that their imports refer to.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Selection says where to look.
type Selection struct {
	// Paths are files and folders. None means the working folder.
	Paths []string
	// Include are further import roots.
	Include []string
	// Exclude are globs for what may be imported but is no input.
	Exclude []string
	// Declared has the position of each of the above that a settings file gave.
	Declared map[string]shape.Pos
}

// blame points an error about a path or glob at the setting that gave it.
func (s Selection) blame(entry string, err error) error {
	if pos, ok := s.Declared[entry]; ok {
		return shape.Errorf(pos, "%v", err)
	}
	return err
}

// IgnoreLister returns the files and folders below dir that git ignores.
type IgnoreLister func(dir string) (map[string]bool, error)

// Find lists the files of a selection. With a nil listIgnored, none is ignored.
func Find(ctx context.Context, files FileSystem, selection Selection, listIgnored IgnoreLister) (*Tree, error) {
	for _, glob := range selection.Exclude {
		if !doublestar.ValidatePattern(clean(glob)) {
			return nil, selection.blame(glob, fmt.Errorf("exclude: %q is not a valid glob", glob))
		}
	}
	tree := newTree(files)
	for _, dir := range selection.Include {
		info, err := files.Stat(clean(dir))
		switch {
		case errors.Is(err, ErrMissingSubmodule):
			tree.noteUnsearched(err)
		case err != nil && !IsAbsent(err):
			return nil, err
		case err != nil || !info.IsDir():
			return nil, selection.blame(dir, fmt.Errorf("%s: no such folder, given as an import root", dir))
		}
		tree.include = append(tree.include, clean(dir))
	}
	if len(selection.Paths) == 0 {
		selection.Paths = []string{"."}
	}

	w := newWalker(ctx, tree, selection.Exclude, listIgnored)
	for _, name := range selection.Paths {
		info, err := selection.statInput(files, name)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			w.addGivenFile(clean(name))
		} else if err := w.walkGivenFolder(clean(name)); err != nil {
			return nil, err
		}
	}
	if err := w.followLinks(); err != nil {
		return nil, err
	}
	for _, name := range selection.Paths {
		if !w.foundSourcesIn(clean(name)) {
			return nil, selection.blame(name, fmt.Errorf("%s: no .proto files found", name))
		}
	}
	slices.Sort(tree.Inputs)
	tree.Inputs = slices.Compact(tree.Inputs)
	return tree, nil
}

func (s Selection) statInput(files FileSystem, given string) (fs.FileInfo, error) {
	name := clean(given)
	info, err := files.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, s.blame(given, textfile.Missing(name))
	case IsAbsent(err):
		return nil, s.blame(given, err)
	case err == nil && !info.IsDir() && !IsProto(name):
		return nil, s.blame(given, fmt.Errorf("%s: not a .proto file or a folder", name))
	}
	return info, err
}
