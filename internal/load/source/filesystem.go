package source

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// FileSystem is where sources live. Paths use slashes, and unlike those of
// fs.FS may be absolute or start with "..", as the ones that users type do.
type FileSystem interface {
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadFile(name string, limit int64) ([]byte, error)
	// Identity is the same for all the paths that links give to one folder.
	Identity(name string) string
	// Ignored returns the files and folders below dir that git ignores.
	Ignored(ctx context.Context, dir string) map[string]bool
}

// Disk is the operating system's files, seen from a working folder. The empty
// Disk works from the process's.
type Disk string

// Path returns the name under which the operating system knows a file.
func (d Disk) Path(name string) string {
	if name = filepath.FromSlash(name); d == "" || filepath.IsAbs(name) {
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

// Identity is the absolute path without links.
func (d Disk) Identity(name string) string {
	absolute, _ := filepath.Abs(d.Path(name))
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return absolute
}

// Ignored asks git. Outside a repository, or without git, nothing is ignored;
// nor is anything in a folder that is itself ignored, since the user named it.
func (d Disk) Ignored(ctx context.Context, dir string) map[string]bool {
	if _, inRepository := Disk(d.Path(dir)).RepositoryRoot(); !inRepository {
		return nil
	}
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	git.Dir = d.Path(dir)
	listing, err := git.Output()
	if err != nil {
		return nil
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(string(listing), "\x00") {
		if name == "./" {
			return nil
		}
		if name != "" {
			ignored[path.Join(dir, name)] = true
		}
	}
	return ignored
}

// RepositoryRoot returns the top of the git work tree that holds the working
// folder, and whether there is one.
func (d Disk) RepositoryRoot() (string, bool) {
	for dir := d.Identity("."); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Observed is a Disk that tells of each path before it is looked at.
type Observed struct {
	Disk
	Observe func(path string)
}

// Stat is as for Disk.
func (o Observed) Stat(name string) (fs.FileInfo, error) {
	o.Observe(o.Path(name))
	return o.Disk.Stat(name)
}

// ReadDir is as for Disk.
func (o Observed) ReadDir(name string) ([]fs.DirEntry, error) {
	o.Observe(o.Path(name))
	return o.Disk.ReadDir(name)
}

// ReadFile is as for Disk.
func (o Observed) ReadFile(name string, limit int64) ([]byte, error) {
	o.Observe(o.Path(name))
	return o.Disk.ReadFile(name, limit)
}
