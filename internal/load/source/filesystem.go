package source

import (
	"io/fs"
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
