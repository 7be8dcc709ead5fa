// Package source finds the .proto files that make up a contract, and the files
// that their imports refer to.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// Find lists the files of a selection.
func Find(ctx context.Context, files FileSystem, selection Selection) (*Tree, error) {
	w := &walker{ctx: ctx, home: clean(files.Identity(".")), visited: map[visit]bool{}, productive: map[string]bool{}, holders: map[string]bool{}, tree: &Tree{
		files: files, rootOf: map[string]string{}, byBase: map[string][]string{}, onDisk: map[string]bool{},
	}}
	for _, glob := range selection.Exclude {
		if !doublestar.ValidatePattern(clean(glob)) {
			return nil, selection.blame(glob, fmt.Errorf("exclude: %q is not a valid glob", glob))
		}
		w.exclude = append(w.exclude, w.local(clean(glob)))
	}
	for _, dir := range selection.Include {
		if info, err := files.Stat(clean(dir)); err != nil || !info.IsDir() {
			return nil, selection.blame(dir, fmt.Errorf("%s: no such folder, given as an import root", dir))
		}
		w.tree.include = append(w.tree.include, clean(dir))
	}
	if len(selection.Paths) == 0 {
		selection.Paths = []string{"."}
	}
	for _, name := range selection.Paths {
		info, err := statInput(files, clean(name))
		if err != nil {
			return nil, selection.blame(name, err)
		}
		if err := w.start(clean(name), info); err != nil {
			return nil, err
		}
	}
	// Links come last, so that a folder is known by its own path where it has one.
	for i := 0; i < len(w.links); i++ {
		if err := w.walk(w.links[i]); err != nil {
			return nil, err
		}
	}
	for _, name := range selection.Paths {
		if !w.holdsSources(clean(name)) {
			return nil, selection.blame(name, fmt.Errorf("%s: no .proto files found", name))
		}
	}
	slices.Sort(w.tree.Inputs)
	w.tree.Inputs = slices.Compact(w.tree.Inputs)
	return w.tree, nil
}

// holdsSources reports whether a path that the user gave led to any .proto
// file, under that name or under another for the same folder.
func (w *walker) holdsSources(given string) bool {
	identity := w.tree.files.Identity(given)
	return w.productive[given] || slices.ContainsFunc(slices.Collect(maps.Keys(w.holders)), func(dir string) bool {
		return contains(filepath.ToSlash(identity), filepath.ToSlash(dir))
	})
}

// IsProto reports whether a file is a source by its name, in any letter case.
func IsProto(name string) bool { return strings.EqualFold(path.Ext(name), ".proto") }

func clean(name string) string { return path.Clean(filepath.ToSlash(name)) }

type walker struct {
	ctx     context.Context
	tree    *Tree
	home    string
	exclude []string
	visited map[visit]bool
	links   []folder
	// productive has the given paths that led to a file; holders the identities
	// of the folders that hold one.
	productive, holders map[string]bool
}

// role is what the files of a folder are to the contract.
type role uint8

const (
	input role = iota
	vendored
	excluded
)

// folder is a folder to walk, with what its parents decided.
type folder struct {
	path, identity string
	// given is the path that the user named; root is the import root in force.
	given, root string
	module      *module
	role        role
	ignored     map[string]bool
}

// visit ends link loops. One folder may still serve two modules or two roles.
type visit struct {
	identity string
	module   *module
	role     role
}

func statInput(files FileSystem, name string) (fs.FileInfo, error) {
	info, err := files.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, textfile.Missing(name)
	case err == nil && !info.IsDir() && !IsProto(name):
		return nil, fmt.Errorf("%s: not a .proto file or a folder", name)
	}
	return info, err
}

func (w *walker) start(name string, info fs.FileInfo) error {
	files := w.tree.files
	if !info.IsDir() {
		// A shell's wildcard names the files of excluded folders too.
		isInput := !w.isExcluded(name, path.Dir(name))
		for dir := path.Dir(w.local(name)); dir != "." && contains(".", dir); dir = path.Dir(dir) {
			isInput = isInput && !w.isExcluded(dir, ".")
		}
		w.productive[name] = true
		w.tree.add(name, path.Dir(name), isInput)
		return nil
	}
	w.tree.addRoot(name)
	return w.walk(folder{path: name, identity: files.Identity(name), given: name, root: name, ignored: files.Ignored(w.ctx, name)})
}

func (w *walker) walk(at folder) error {
	key := visit{at.identity, at.module, at.role}
	if w.visited[key] {
		return nil
	}
	w.visited[key] = true
	if err := w.ctx.Err(); err != nil {
		return err
	}
	entries, err := w.tree.files.ReadDir(at.path)
	if err != nil {
		if at.role != input {
			return nil // At worst an import goes missing, which is reported if it matters.
		}
		return fmt.Errorf("%w; if it holds no sources, leave it out with --exclude", err)
	}
	if at.module == nil && at.role == input && slices.ContainsFunc(entries, isBufConfig) {
		return w.walkModules(at)
	}
	for _, entry := range entries {
		if err := w.visitEntry(at, entry); err != nil {
			return err
		}
	}
	return nil
}

func isBufConfig(entry fs.DirEntry) bool {
	return entry.Name() == bufModuleFile || entry.Name() == bufWorkspaceFile
}

func (w *walker) walkModules(at folder) error {
	files := w.tree.files
	modules, err := bufModules(files, at.path)
	if err != nil {
		return err
	}
	// What lies beside the modules is no input, but may hold an absent import.
	w.tree.skipped = append(w.tree.skipped, at.path)
	for _, m := range modules {
		if info, err := files.Stat(m.dir); err != nil || !info.IsDir() {
			return shape.Errorf(m.declared, "the module %s is not a folder", m.dir)
		}
		w.tree.addRoot(m.dir)
		inside := at
		inside.path, inside.identity, inside.root, inside.module = m.dir, files.Identity(m.dir), m.dir, &m
		for dir := m.dir; dir != at.path && dir != path.Dir(dir); dir = path.Dir(dir) {
			if w.isExcluded(dir, at.given) {
				inside.role = excluded
			}
		}
		if err := w.walk(inside); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visitEntry(at folder, entry fs.DirEntry) error {
	base := entry.Name()
	isLink, isProto := entry.Type()&fs.ModeSymlink != 0, IsProto(base)
	isDir := entry.IsDir()
	if !isDir && !isLink && !isProto {
		return nil
	}
	name := path.Join(at.path, base)
	if isLink {
		info, err := w.tree.files.Stat(name)
		isDir = err == nil && info.IsDir() // A broken link to a .proto file fails when it is read.
	}
	if base[0] == '.' || base == "node_modules" || at.ignored[name] {
		if isDir && base != ".git" {
			w.tree.skipped = append(w.tree.skipped, name)
		}
		return nil
	}

	next := at
	next.path = name
	if w.isExcluded(name, at.given) || at.module != nil && slices.Contains(at.module.excludes, name) {
		next.role = excluded
	} else if isDir && base == "vendor" && at.module == nil && at.role == input {
		next.role = vendored
	}
	switch {
	case isDir && isLink:
		next.identity = w.tree.files.Identity(name)
		w.links = append(w.links, next)
	case isDir:
		next.identity = filepath.Join(at.identity, base)
		return w.walk(next)
	case isProto:
		w.productive[at.given], w.holders[at.identity] = true, true
		w.tree.add(name, at.root, w.isInput(next))
	}
	return nil
}

// vendorPackage spots a package about vendors, such as acme.vendor.v1, whose
// folder is named vendor without being a copy of somebody else's files.
var vendorPackage = regexp.MustCompile(`(?m)(^|;)\s*package\s+(\w+\.)*vendor(\.\w+)*\s*;`)

func (w *walker) isInput(file folder) bool {
	if file.role == vendored {
		data, err := w.tree.files.ReadFile(file.path, textfile.MiB)
		return err == nil && vendorPackage.MatchString(textfile.Decode(data))
	}
	if file.role == input && file.module != nil && len(file.module.includes) > 0 {
		return slices.ContainsFunc(file.module.includes, func(dir string) bool { return contains(dir, file.path) })
	}
	return file.role == input
}

// isExcluded tries each glob on the path as it stands and as seen from the
// folder that the user gave. A wildcard without a slash fits at any depth.
func (w *walker) isExcluded(name, given string) bool {
	for _, glob := range w.exclude {
		if doublestar.MatchUnvalidated(glob, w.local(name)) || doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, given+"/")) ||
			strings.Contains(glob, "*") && doublestar.MatchUnvalidated(glob, path.Base(name)) {
			return true
		}
	}
	return false
}

// Excluded reports whether a glob fits a relative path, or a folder above it.
func Excluded(globs []string, name string) bool {
	w := &walker{home: "."}
	for _, glob := range globs {
		w.exclude = append(w.exclude, clean(glob))
	}
	for ; name != path.Dir(name); name = path.Dir(name) {
		if w.isExcluded(name, ".") {
			return true
		}
	}
	return false
}

// local spells an absolute path inside the working folder as a relative one, so
// that a path and a glob meet however each was written.
func (w *walker) local(name string) string { return strings.TrimPrefix(name, w.home+"/") }

// contains reports whether name is dir or lies below it.
func contains(dir, name string) bool {
	if dir == "." {
		return !path.IsAbs(name) && name != ".." && !strings.HasPrefix(name, "../")
	}
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
