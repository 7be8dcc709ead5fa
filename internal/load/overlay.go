package load

import (
	"io/fs"
	"path"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// overlay is a commit with some folders from the disk.
type overlay struct {
	*source.Snapshot
	disk     source.Disk
	fromDisk []string
}

// filesFor returns the file system from which a path is read.
func (o overlay) filesFor(name string) source.FileSystem {
	name = path.Clean(name)
	for _, dir := range o.fromDisk {
		if name == dir || strings.HasPrefix(name, dir+"/") {
			return o.disk
		}
	}
	return o.Snapshot
}

func (o overlay) Stat(name string) (fs.FileInfo, error) { return o.filesFor(name).Stat(name) }

func (o overlay) ReadFile(name string, limit int64) ([]byte, error) {
	return o.filesFor(name).ReadFile(name, limit)
}
