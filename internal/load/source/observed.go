package source

import (
	"io/fs"
)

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
