package source

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// Disk is the operating system's files, seen from a working folder. The empty
// Disk works from the process's.
type Disk string

// Path returns the name under which the operating system knows a file.
func (d Disk) Path(name string) string {
	name = filepath.FromSlash(name)
	if d == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(d), name)
}

// Relative spells a path from the working folder.
func (d Disk) Relative(name string) (string, error) {
	if !filepath.IsAbs(name) {
		return filepath.ToSlash(name), nil
	}
	relative, err := filepath.Rel(d.Identity("."), d.Identity(name))
	return filepath.ToSlash(relative), err
}

// Stat follows links.
func (d Disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.Path(name)) }

// ReadDir lists a folder in order.
func (d Disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.Path(name)) }

// ReadFile refuses a file of more than limit bytes.
func (d Disk) ReadFile(name string, limit int64) ([]byte, error) {
	return textfile.ReadBytes(d.Path(name), limit)
}

// Identity is the absolute path without links. A path that cannot be followed is
// left as it is, since reading it will report the error.
func (d Disk) Identity(name string) string {
	absolute, err := filepath.Abs(d.Path(name))
	if err != nil {
		return d.Path(name)
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// RepositoryRoot returns the top of the git work tree that holds the working
// folder, and whether there is one.
func (d Disk) RepositoryRoot() (string, bool) {
	for dir := d.Identity("."); ; dir = filepath.Dir(dir) {
		// A folder that cannot be looked into hides the files below it too, so its error shows there.
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}
