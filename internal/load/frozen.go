package load

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// NamesFrozen reports whether an input names a given frozen folder or a file of
// it, and not sources that are kept in the same folder.
func (l *Loader) NamesFrozen(input, frozen string) bool {
	folder := input
	if path.Ext(input) == lockfile.Extension {
		folder = filepath.Dir(input)
	} else if !isFrozenFolder(l.Disk, input) {
		return false
	}
	return l.Disk.Identity(folder) == l.Disk.Identity(frozen)
}

// isFrozenFolder reports whether a folder has frozen files and no sources. The
// working folder never counts, since its sources may be further down.
func isFrozenFolder(files source.FileSystem, input string) bool {
	entries, _ := files.ReadDir(input) // Looking for sources there will report the error.
	hasSources := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return source.IsProto(e.Name()) })
	hasFrozen := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return lockfile.MarksFolder(e.Name()) })
	return hasFrozen && !hasSources && files.Identity(input) != files.Identity(".")
}

// FrozenFiles returns the paths of the frozen files in a folder. One that does
// not exist has none.
func FrozenFiles(files source.FileSystem, dir string) ([]string, error) {
	entries, err := files.ReadDir(dir)
	if err != nil && !source.IsAbsent(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if lockfile.IsFileName(entry.Name()) {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names, nil
}

// frozenFolder reads an input that is a frozen folder.
func (l *Loader) frozenFolder(ctx context.Context, from origin, dir string) (*shape.Contract, error) {
	if !from.onDisk {
		return ReadFrozenFolder(ctx, from.files, from.label, dir)
	}
	if l.Observe != nil {
		names, err := FrozenFiles(from.files, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			l.Observe(l.Disk.Path(name))
		}
	}
	folder, err := lockfile.Open(ctx, l.Disk.Path(dir)) // A freeze may be running, or may have been cut short.
	if err != nil {
		return nil, err
	}
	return folder.Contract, nil
}

// ReadFrozenFolder reads frozen files wherever they are. The label goes before
// each name in positions.
func ReadFrozenFolder(ctx context.Context, files source.FileSystem, label, dir string) (*shape.Contract, error) {
	names, err := FrozenFiles(files, dir)
	if err != nil {
		return nil, err
	}
	return lockfile.ReadFiles(ctx, names, func(name string) (string, []byte, error) {
		data, err := files.ReadFile(name, lockfile.MaxFileSize)
		return label + name, data, err
	})
}
