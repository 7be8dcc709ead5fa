package source

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// Snapshot is files that are not on disk, such as an upload or a git revision.
// No path leads out of it. Once filled, it may be read from several goroutines.
type Snapshot struct {
	// Dir is the folder, below the top, from which paths start.
	Dir  string
	root *node
}

// Content reads a file, or fails with textfile.ErrTooLarge.
type Content func(limit int64) ([]byte, error)

// node is a file, a folder or a link. It is also an fs.FileInfo that has no size.
type node struct {
	name     string
	mode     fs.FileMode
	read     Content
	children map[string]*node
	// submodule, if set, has the folder's children.
	submodule func() (*Snapshot, error)
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return 0 }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

// entries returns the children of a folder, which may have to be opened first.
func (n *node) entries() (map[string]*node, error) {
	if n.submodule == nil {
		return n.children, nil
	}
	inner, err := n.submodule()
	if err != nil {
		return nil, err
	}
	return inner.root.children, nil
}

func newFolder(name string) *node {
	return &node{name: name, mode: fs.ModeDir, children: map[string]*node{}}
}

// NewSnapshot returns an empty snapshot.
func NewSnapshot() *Snapshot {
	return &Snapshot{root: newFolder(".")}
}

// Add adds a file, or with fs.ModeSymlink a link whose content is its target.
func (s *Snapshot) Add(name string, mode fs.FileMode, read Content) error {
	return s.add(name, &node{mode: mode, read: read})
}

func (s *Snapshot) add(name string, added *node) error {
	if !fs.ValidPath(name) || name == "." {
		return errors.New(`a path must be relative, with slashes and without ".."`)
	}
	parts := strings.Split(name, "/")
	base := parts[len(parts)-1]
	folder := s.root
	for _, part := range parts[:len(parts)-1] {
		if folder.children[part] == nil {
			folder.children[part] = newFolder(part)
		}
		folder = folder.children[part]
		if folder.children == nil {
			return errGivenTwice
		}
	}
	if folder.children[base] != nil {
		return errGivenTwice
	}
	added.name = base
	folder.children[base] = added
	return nil
}

var errGivenTwice = errors.New("the path is given twice")

// errOutside is a kind of fs.ErrNotExist: what lies outside is no part of a snapshot.
var errOutside = fmt.Errorf("%w", fs.ErrNotExist)

// find follows links, and returns the node with its path from the top.
func (s *Snapshot) find(op, name string) (*node, string, error) {
	const maxLinks = 40
	fail := func(err error) (*node, string, error) { return nil, "", pathError(op, name, err) }
	if path.IsAbs(name) {
		return fail(errOutside)
	}
	full := path.Join(".", s.Dir, name)
	for range maxLinks {
		if !contains(".", full) {
			return fail(errOutside)
		}
		found, rest, err := s.descend(full)
		if err != nil {
			return fail(err)
		}
		if !found.isLink() {
			return found, full, nil
		}
		target, err := found.read(textfile.MiB)
		if err != nil {
			return fail(err)
		}
		if path.IsAbs(string(target)) {
			return fail(errOutside)
		}
		link := path.Clean(strings.TrimSuffix(full, rest))
		full = path.Join(path.Dir(link), string(target), rest)
	}
	return fail(fs.ErrNotExist)
}

func pathError(op, name string, err error) error {
	if errors.Is(err, ErrMissingSubmodule) {
		return err // It names the path that matters.
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// descend follows a path from the top to its end, or to the first link on the
// way. It returns that node, and the rest of the path.
func (s *Snapshot) descend(full string) (found *node, rest string, err error) {
	if full == "." {
		return s.root, "", nil
	}
	found = s.root
	rest = full
	for rest != "" && !found.isLink() {
		children, err := found.entries()
		if err != nil {
			return nil, "", err
		}
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		found = children[part]
		if found == nil {
			return nil, "", fs.ErrNotExist
		}
	}
	return found, rest, nil
}

// Stat follows links.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) {
	n, _, err := s.find("stat", name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// ReadDir lists a folder in order.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	n, _, err := s.find("open", name)
	if err != nil {
		return nil, err
	}
	children, err := n.entries()
	if err != nil {
		return nil, pathError("open", name, err)
	}
	entries := make([]fs.DirEntry, 0, len(children))
	for _, child := range slices.Sorted(maps.Keys(children)) {
		entries = append(entries, fs.FileInfoToDirEntry(children[child]))
	}
	return entries, nil
}

// ReadFile refuses a file of more than limit bytes.
func (s *Snapshot) ReadFile(name string, limit int64) ([]byte, error) {
	n, _, err := s.find("open", name)
	switch {
	case err != nil:
		return nil, err
	case n.IsDir():
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a regular file")}
	}
	data, err := n.read(limit)
	if errors.Is(err, textfile.ErrTooLarge) || int64(len(data)) > limit {
		return nil, textfile.TooLarge(name, limit)
	} else if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, nil
}

// Top returns the path that leads from Dir to the top.
func (s *Snapshot) Top() string {
	folders := strings.FieldsFunc(s.Dir, func(r rune) bool { return r == '/' })
	return path.Clean(strings.Repeat("../", len(folders)))
}

// Identity is the path from the top, without links. A path that cannot be followed
// is left as it is, since reading it will report the error.
func (s *Snapshot) Identity(name string) string {
	_, resolved, err := s.find("stat", name)
	if err != nil {
		return name
	}
	return resolved
}
