package source

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Tree is the files of a selection. Its methods are for one goroutine.
type Tree struct {
	// Inputs are the files whose definitions make up the contract, in order.
	Inputs []string

	files FileSystem
	// roots are the folders that the user gave, and buf modules.
	roots []string
	// include are the further import roots.
	include []string
	// rootOf has every listed file, input or not, with its import root.
	rootOf map[string]string
	// byBase has the listed files by the last part of their paths.
	byBase map[string][]string
	// probed says of each unlisted path that was tried whether it is a file.
	probed map[string]bool
	// skipped are the folders that only Widen looks into.
	skipped []string
	// unsearched has the error of each place that holds no inputs and could not be read.
	unsearched []error
	// probeErr is the first failure to learn whether a path is a file.
	probeErr error
}

func newTree(files FileSystem) *Tree {
	return &Tree{files: files, rootOf: map[string]string{}, byBase: map[string][]string{}, probed: map[string]bool{}}
}

func (t *Tree) addRoot(dir string) {
	if !slices.Contains(t.roots, dir) {
		t.roots = append(t.roots, dir)
	}
}

func (t *Tree) add(name, root string, isInput bool) {
	if isInput {
		t.Inputs = append(t.Inputs, name)
	}
	if _, listed := t.rootOf[name]; !listed {
		t.rootOf[name] = root
		t.byBase[path.Base(name)] = append(t.byBase[path.Base(name)], name)
	}
}

// Locate returns the file that an import in from refers to. The nearest wins,
// so that two copies of a schema each find their own files, and an input is
// never displaced by a stale copy under -I.
func (t *Tree) Locate(from, importPath string) (string, bool) {
	if !fs.ValidPath(importPath) {
		return "", false
	}
	root, listed := t.rootOf[from]
	if listed {
		name := path.Join(root, importPath)
		if t.exists(name) && (name != from || t.hasNoOther(from, importPath)) {
			return name, true
		}
	}
	for _, dir := range t.searchPath(from, importPath, root, listed) {
		if name := path.Join(dir, importPath); name != from && t.exists(name) {
			return name, true
		}
	}
	return t.nearest(from, importPath)
}

// hasNoOther tells a file that imports itself from one that has the same name
// as its import, as shop/types.proto may have when it is given alone.
func (t *Tree) hasNoOther(from, importPath string) bool {
	return !slices.ContainsFunc(t.include, func(dir string) bool {
		name := path.Join(dir, importPath)
		return name != from && t.exists(name)
	})
}

// searchPath returns the folders that may be the root of an import, in order.
func (t *Tree) searchPath(from, importPath, root string, listed bool) []string {
	first, _, _ := strings.Cut(importPath, "/")
	var inside, outside []string
	for below := from; below != path.Dir(below); below = path.Dir(below) {
		dir := path.Dir(below)
		switch {
		case listed && contains(root, dir):
			inside = append(inside, dir)
		case contains(".", dir) && contains(".", from) || path.Base(below) == first:
			outside = append(outside, dir)
		}
	}
	return slices.Concat(inside, t.roots, t.include, outside)
}

// nearest infers a root: of the listed files whose path ends in the import's,
// it takes the one that shares most of its path with from.
func (t *Tree) nearest(from, importPath string) (best string, found bool) {
	most := -1
	for _, name := range t.byBase[path.Base(importPath)] {
		if name == from || !strings.HasSuffix(name, "/"+importPath) {
			continue
		}
		shared := sharedFolders(name, from)
		if shared > most || shared == most && name < best {
			best = name
			most = shared
		}
	}
	return best, most >= 0
}

// sharedFolders counts the folders with which both paths start.
func sharedFolders(a, b string) int {
	shared := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			shared++
		}
	}
	return shared
}

func (t *Tree) exists(name string) bool {
	if _, listed := t.rootOf[name]; listed {
		return true
	}
	found, asked := t.probed[name]
	if !asked {
		info, err := t.files.Stat(name)
		switch {
		case errors.Is(err, ErrMissingSubmodule):
			t.noteUnsearched(err)
		case err != nil && !IsAbsent(err) && t.probeErr == nil:
			t.probeErr = err
		}
		found = err == nil && !info.IsDir()
		t.probed[name] = found
	}
	return found
}

// Err is not nil if Locate could not look at a path, and so may have missed a file
// or have taken the wrong one.
func (t *Tree) Err() error { return t.probeErr }

// Unsearched says why some folders could not be searched for imports.
func (t *Tree) Unsearched() []error { return t.unsearched }

func (t *Tree) noteUnsearched(err error) {
	if !slices.ContainsFunc(t.unsearched, func(noted error) bool { return errors.Is(noted, err) }) {
		t.unsearched = append(t.unsearched, err)
	}
}

// Widen lets Locate find files in hidden and ignored folders and node_modules,
// and reports whether there are any. Those folders can be huge, so this is for
// when a type has turned out to be missing.
func (t *Tree) Widen(ctx context.Context) bool {
	before := len(t.rootOf)
	for _, dir := range t.skipped {
		t.addImportable(ctx, dir, dir)
	}
	t.skipped = nil
	return len(t.rootOf) > before
}

// addImportable lists the .proto files below dir, and makes none an input.
func (t *Tree) addImportable(ctx context.Context, dir, root string) {
	entries, err := t.files.ReadDir(dir)
	if err != nil {
		t.noteUnsearched(err)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() && !isDotGit(entry) && ctx.Err() == nil {
			t.addImportable(ctx, name, root)
		} else if IsProto(name) {
			t.add(name, root, false)
		}
	}
}
