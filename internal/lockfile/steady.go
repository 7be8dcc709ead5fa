package lockfile

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// readSteadily calls read with the files of a folder's contract, and again for as
// long as a freeze has changed any of them meanwhile. So a reader gets all of one
// contract, without writing anything or waiting for a lock.
func readSteadily(ctx context.Context, folder string, read func(files []string) (*Folder, error)) (*Folder, error) {
	before, err := list(folder)
	if err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		result, readErr := read(before.contractFiles())
		after, err := list(folder)
		if err != nil {
			return nil, err
		}
		if maps.EqualFunc(before, after, isSameVersion) {
			return result, readErr
		}
		before = after
	}
	return nil, ctx.Err()
}

// listing has the state of each frozen file in a folder, pending ones included.
// It is nil for a name that leads nowhere, such as that of a file which has just moved.
type listing map[listedFile]fs.FileInfo

type listedFile struct {
	folder  string
	name    string
	pending bool
}

func (f listedFile) path() string {
	if f.pending {
		return filepath.Join(f.folder, pendingFolder, f.name)
	}
	return filepath.Join(f.folder, f.name)
}

func list(folder string) (listing, error) {
	files := listing{}
	for _, pending := range []bool{false, true} {
		dir := listedFile{folder: folder, pending: pending}.path()
		names, err := frozenFiles(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			file := listedFile{folder, name, pending}
			info, err := os.Stat(file.path())
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			files[file] = info
		}
	}
	return files, nil
}

// contractFiles returns the paths that hold the contract, in order.
func (l listing) contractFiles() []string {
	var paths []string
	for file, info := range l {
		_, hasPending := l[listedFile{file.folder, file.name, true}]
		isReplaced := !file.pending && hasPending
		isDeletion := file.pending && info != nil && info.Size() == 0
		if !isReplaced && !isDeletion {
			paths = append(paths, file.path())
		}
	}
	slices.Sort(paths)
	return paths
}

// isSameVersion relies on a freeze replacing files, and never editing them.
func isSameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
