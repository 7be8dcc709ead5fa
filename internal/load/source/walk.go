package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// walker fills a Tree with the files below the paths that the user gave.
type walker struct {
	ctx         context.Context
	files       FileSystem
	tree        *Tree
	exclusions  exclusions
	listIgnored IgnoreLister

	visited map[visit]bool
	// links are the links to folders that the walk has passed.
	links []place
	// givenWithSources has the given paths that led to a .proto file.
	givenWithSources map[string]bool
	// foldersWithSources has the identity of each folder with such a file in it.
	foldersWithSources map[string]bool
}

func newWalker(ctx context.Context, tree *Tree, exclude []string, listIgnored IgnoreLister) *walker {
	return &walker{
		ctx:                ctx,
		files:              tree.files,
		tree:               tree,
		exclusions:         newExclusions(exclude, clean(tree.files.Identity("."))),
		listIgnored:        listIgnored,
		visited:            map[visit]bool{},
		givenWithSources:   map[string]bool{},
		foldersWithSources: map[string]bool{},
	}
}

// treatment says whether the files of a folder are inputs. All can be imported.
type treatment uint8

const (
	asInput treatment = iota
	// asVendored files are inputs only if their package is about vendors.
	asVendored
	asExcluded
)

// place is a file or a folder, with what the folders above it decided.
type place struct {
	path     string
	identity string
	// given is the path that the user named.
	given string
	// root is the import root in force.
	root      string
	module    *module
	treatment treatment
	ignored   map[string]bool
}

func (p place) mayHoldInputs() bool {
	return p.treatment != asExcluded && (p.module == nil || p.module.mayInclude(p.path))
}

// canDoWithout reports whether the error is a missing submodule that, although it
// is among the inputs, is not expected to hold any.
func (p place) canDoWithout(err error) bool {
	missing, ok := errors.AsType[*MissingSubmoduleError](err)
	if !ok {
		return false
	}
	isNamed := p.path == p.root // By the user, or as a buf module.
	isDependency := p.treatment == asVendored && path.Base(p.path) != vendorFolder
	return isDependency || missing.Optional && !isNamed
}

// visit ends link loops. One folder may still be walked for two modules, or
// with two treatments.
type visit struct {
	identity  string
	module    *module
	treatment treatment
}

// addGivenFile applies the excludes too, since a shell's wildcard also names the
// files of excluded folders.
func (w *walker) addGivenFile(name string) {
	excluded := w.exclusions.match(name, path.Dir(name))
	if dir := path.Dir(w.exclusions.relative(name)); contains(".", dir) {
		excluded = excluded || w.exclusions.matchUpward(dir, ".", ".")
	}
	w.givenWithSources[name] = true
	w.tree.add(name, path.Dir(name), !excluded)
}

func (w *walker) walkGivenFolder(name string) error {
	w.tree.addRoot(name)
	ignored, err := w.ignoredIn(name)
	if err != nil {
		return err
	}
	return w.walk(place{path: name, identity: w.files.Identity(name), given: name, root: name, ignored: ignored})
}

func (w *walker) ignoredIn(dir string) (map[string]bool, error) {
	if w.listIgnored == nil {
		return nil, nil
	}
	return w.listIgnored(dir)
}

func isDotGit(entry fs.DirEntry) bool { return entry.Name() == ".git" }

// followLinks comes last, so that a folder is known by its own path where it has one.
func (w *walker) followLinks() error {
	for i := 0; i < len(w.links); i++ { // A walk may add further links.
		if err := w.walk(w.links[i]); err != nil {
			return err
		}
	}
	return nil
}

// foundSourcesIn reports whether a path that the user gave led to any .proto
// file, under that name or under another for the same folder.
func (w *walker) foundSourcesIn(given string) bool {
	if w.givenWithSources[given] {
		return true
	}
	identity := filepath.ToSlash(w.files.Identity(given))
	for dir := range w.foldersWithSources {
		if contains(identity, filepath.ToSlash(dir)) {
			return true
		}
	}
	return false
}

func (w *walker) walk(folder place) error {
	key := visit{folder.identity, folder.module, folder.treatment}
	if w.visited[key] {
		return nil
	}
	w.visited[key] = true
	if err := w.ctx.Err(); err != nil {
		return err
	}
	entries, err := w.files.ReadDir(folder.path)
	if err != nil {
		return w.cannotRead(folder, err)
	}
	if folder.treatment == asInput && folder.path != folder.given && slices.ContainsFunc(entries, isDotGit) {
		// Git's list does not reach into a submodule, or any other repository.
		folder.ignored, err = w.ignoredIn(folder.path)
		if err != nil {
			return w.cannotRead(folder, err)
		}
	}
	if folder.module == nil && folder.treatment == asInput && slices.ContainsFunc(entries, isBufConfig) {
		return w.walkModules(folder)
	}
	for _, entry := range entries {
		if err := w.visitEntry(folder, entry); err != nil {
			return err
		}
	}
	return nil
}

// cannotRead ends the walk if the place may hold inputs. Otherwise it can at worst
// hold an import, so the error is kept for when one turns out to be absent.
func (w *walker) cannotRead(at place, err error) error {
	if at.mayHoldInputs() && !at.canDoWithout(err) {
		return fmt.Errorf("%w; if it holds no sources, leave it out with --exclude", err)
	}
	w.tree.noteUnsearched(err)
	return nil
}

func (w *walker) walkModules(folder place) error {
	modules, err := bufModules(w.files, folder.path)
	if err != nil {
		return err
	}
	// What lies beside the modules is no input, but may hold an absent import.
	w.tree.skipped = append(w.tree.skipped, folder.path)
	for _, m := range modules {
		inside := folder
		inside.path = m.dir
		inside.identity = w.files.Identity(m.dir)
		inside.root = m.dir
		inside.module = &m
		if w.exclusions.matchUpward(m.dir, folder.path, folder.given) {
			inside.treatment = asExcluded
		}
		// Any other error comes again when the folder is walked.
		if info, err := w.files.Stat(m.dir); IsAbsent(err) || err == nil && !info.IsDir() {
			return shape.Errorf(m.declared, "the module %s is not a folder", m.dir)
		}
		w.tree.addRoot(m.dir)
		if err := w.walk(inside); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visitEntry(parent place, entry fs.DirEntry) error {
	base := entry.Name()
	isLink := entry.Type()&fs.ModeSymlink != 0
	isDir := entry.IsDir()
	if !isDir && !isLink && !IsProto(base) {
		return nil
	}
	name := path.Join(parent.path, base)
	isSkipped := base[0] == '.' || base == "node_modules" || parent.ignored[name]
	child := parent
	child.path = name
	child.treatment = asExcluded
	if !isSkipped {
		child.treatment = w.treatmentOf(name, parent)
	}
	if isLink {
		// A broken link leads to no folder. If it is named as a source, it fails when it is read.
		info, err := w.files.Stat(name)
		if err != nil && !IsAbsent(err) {
			return w.cannotRead(child, err)
		}
		isDir = err == nil && info.IsDir()
	}

	switch {
	case isSkipped:
		if isDir && !isDotGit(entry) {
			w.tree.skipped = append(w.tree.skipped, name)
		}
	case isDir && isLink:
		child.identity = w.files.Identity(name)
		w.links = append(w.links, child)
	case isDir:
		child.identity = filepath.Join(parent.identity, base)
		return w.walk(child)
	case IsProto(base):
		w.givenWithSources[parent.given] = true
		w.foldersWithSources[parent.identity] = true
		return w.addFile(child)
	}
	return nil
}

func (w *walker) treatmentOf(name string, parent place) treatment {
	switch {
	case w.exclusions.match(name, parent.given):
		return asExcluded
	case parent.module != nil && slices.Contains(parent.module.excludes, name):
		return asExcluded
	case parent.module == nil && parent.treatment == asInput && path.Base(name) == vendorFolder:
		return asVendored
	}
	return parent.treatment
}

func (w *walker) addFile(file place) error {
	isInput := file.mayHoldInputs()
	if file.treatment == asVendored {
		aboutVendors, err := isAboutVendors(w.files, file.path)
		if err != nil {
			return w.cannotRead(file, err)
		}
		isInput = aboutVendors
	}
	w.tree.add(file.path, file.root, isInput)
	return nil
}
