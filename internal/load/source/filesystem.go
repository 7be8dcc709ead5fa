package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/yamlfile"
)

// FileSystem is where sources live. Paths use slashes, and unlike those of
// fs.FS may be absolute or start with "..", as the ones that users type do.
type FileSystem interface {
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadFile(name string, limit int64) ([]byte, error)
	// Identity is the same for all the paths that links give to one folder.
	Identity(name string) string
}

// IsAbsent reports whether an error shows that nothing is at a path. Any other
// error leaves that open, and must not be taken for a "no".
func IsAbsent(err error) bool {
	for _, absent := range []error{fs.ErrNotExist, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG} {
		if errors.Is(err, absent) {
			return true
		}
	}
	return false
}

// ReadSettingsFile reads a YAML file that need not exist, in which case the error is
// fs.ErrNotExist. A broken link is another error: the user means to have settings.
func ReadSettingsFile(files FileSystem, name string) ([]byte, error) {
	data, err := files.ReadFile(name, yamlfile.MaxSize)
	if !errors.Is(err, fs.ErrNotExist) || errors.Is(err, errOutside) {
		return data, err
	}
	entries, listErr := files.ReadDir(path.Dir(name))
	if listErr != nil && !IsAbsent(listErr) {
		return nil, listErr
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == path.Base(name) }) {
		return nil, fmt.Errorf("%s: this link leads to no file", name)
	}
	return nil, err
}
