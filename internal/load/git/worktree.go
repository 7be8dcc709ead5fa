package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// WorkTree is the disk, except that a submodule which is not checked out is no
// empty folder: as in a revision, looking into it fails with
// source.ErrMissingSubmodule. It is safe for concurrent use.
type WorkTree struct {
	source.FileSystem
	ctx  context.Context
	disk source.Disk

	mu sync.Mutex
	// explained has the result of explain for each folder.
	explained map[string]error
}

// NewWorkTree takes a disk, and the files through which it is to be read.
func NewWorkTree(ctx context.Context, disk source.Disk, files source.FileSystem) *WorkTree {
	return &WorkTree{FileSystem: files, ctx: ctx, disk: disk, explained: map[string]error{}}
}

// Stat follows links.
func (w *WorkTree) Stat(name string) (fs.FileInfo, error) {
	info, err := w.FileSystem.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, cmp.Or(w.whyEmpty(path.Dir(name)), err)
	}
	return info, err
}

// ReadDir lists a folder in order.
func (w *WorkTree) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := w.FileSystem.ReadDir(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, cmp.Or(w.whyEmpty(path.Clean(name)), err)
	}
	return entries, err
}

// whyEmpty returns an error if a folder is, or would be in, a submodule that is not checked out.
func (w *WorkTree) whyEmpty(dir string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.explainOnce(dir)
}

func (w *WorkTree) explainOnce(dir string) error {
	err, known := w.explained[dir]
	if !known {
		err = w.explain(dir)
		w.explained[dir] = err
	}
	return err
}

func (w *WorkTree) explain(dir string) error {
	entries, err := w.disk.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && dir != path.Dir(dir):
		return w.explainOnce(path.Dir(dir))
	case err == nil && len(entries) == 0:
		return w.missingSubmoduleAt(dir)
	}
	return nil // The caller has its own answer from the disk.
}

// missingSubmoduleAt returns nil for an empty folder that is no submodule.
func (w *WorkTree) missingSubmoduleAt(dir string) error {
	folder := w.disk.Identity(dir)
	git := locate(w.ctx, filepath.Dir(folder))
	if git.top == "" || !hasSubmodules(git.top) {
		return nil
	}
	name := filepath.Base(folder)
	commit, err := git.submoduleCommit(w.ctx, name)
	if err != nil || commit == "" {
		return err
	}
	missing := &source.MissingSubmoduleError{Path: dir, Commit: commit, Advice: updateAdvice}

	// It may be at hand all the same, for example in a new linked worktree.
	at, err := filepath.Rel(git.top, folder)
	if err != nil {
		return err
	}
	clones := newSubmodules(git, "")
	defer clones.close()
	files, err := clones.open(w.ctx, filepath.ToSlash(at), commit)
	switch {
	case errors.Is(err, source.ErrMissingSubmodule):
		missing.Optional = true
	case err != nil:
		return err
	default:
		missing.Optional = !hasSources(files, ".")
	}
	return missing
}

// submoduleCommit returns the commit that the index has for a submodule in the
// runner's folder, or "" if there is none of that name.
func (r runner) submoduleCommit(ctx context.Context, name string) (string, error) {
	listing, err := r.run(ctx, "ls-files", "-z", "--stage", "--", ":(literal)"+name)
	if err != nil {
		return "", err
	}
	// An entry is MODE OBJECT STAGE, a tab, and the path.
	entry, _, _ := strings.Cut(listing, "\x00")
	about, listed, _ := strings.Cut(entry, "\t")
	if fields := strings.Fields(about); listed == name && fields[0] == submoduleMode {
		return fields[1], nil
	}
	return "", nil
}

// hasSources reports whether a .proto file is known to be below a folder.
func hasSources(files *source.Snapshot, dir string) bool {
	entries, _ := files.ReadDir(dir) // Of a nested submodule that is missing too, nothing is known.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return source.IsProto(entry.Name()) || entry.IsDir() && hasSources(files, path.Join(dir, entry.Name()))
	})
}
