// Package load turns an input, as a user names it, into a contract.
package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/config"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/source"
	"github.com/wirefreeze/wirefreeze/internal/textfile"
)

// Loader reads inputs under one project's settings.
type Loader struct {
	Disk   source.Disk
	Config config.Config
	// Progress is as for parse.Sources.
	Progress func(done, total int)
	// Reduce stands in for ReduceFile if it is set, as a cache does.
	Reduce func(name string, data []byte) (*parse.File, error)
}

// ReduceFile parses the bytes of one .proto file.
func ReduceFile(name string, data []byte) (*parse.File, error) {
	return parse.Text(name, textfile.Decode(data))
}

// Load returns the contract that the inputs make up together; with none, the
// project's. It is an error for it to be empty.
func (l *Loader) Load(ctx context.Context, inputs ...string) (*shape.Contract, error) {
	if slices.Contains(inputs, "") {
		return nil, errors.New(`an input is empty; write "." for the current folder`)
	}
	contract, err := l.load(ctx, inputs)
	return l.nonEmpty(inputs, contract, err)
}

// LoadSnapshot is Load for all the sources in a snapshot. It reads no disk.
func (l *Loader) LoadSnapshot(ctx context.Context, files *source.Snapshot) (*shape.Contract, error) {
	contract, err := l.sources(ctx, files, l.Config)
	return l.nonEmpty(nil, contract, err)
}

func (l *Loader) nonEmpty(inputs []string, contract *shape.Contract, err error) (*shape.Contract, error) {
	if err == nil && contract.Empty() {
		if inputs = l.paths(inputs); len(inputs) == 0 {
			inputs = []string{"."}
		}
		err = fmt.Errorf("%s: no definitions: found no message, enum or rpc that is not excluded", strings.Join(inputs, ", "))
	}
	return contract, err
}

func (l *Loader) paths(inputs []string) []string {
	if len(inputs) == 0 {
		return l.Config.Paths
	}
	return inputs
}

func (l *Loader) load(ctx context.Context, inputs []string) (*shape.Contract, error) {
	settings := l.Config
	settings.Paths = l.paths(inputs)
	if len(inputs) == 1 {
		if contract, err := l.frozen(ctx, inputs[0]); contract != nil || err != nil {
			return contract, err
		}
		var err error
		if settings, err = withOwnSettings(l.Disk, inputs[0], settings); err != nil {
			return nil, err
		}
	}
	return l.sources(ctx, l.Disk, settings)
}

// withOwnSettings lets a folder that is a project of its own, such as another
// checkout, say where its sources are.
func withOwnSettings(files source.FileSystem, dir string, settings config.Config) (config.Config, error) {
	if _, err := files.Stat(path.Join(dir, config.FileName)); err != nil {
		return settings, nil //nolint:nilerr // No settings file is the usual case.
	}
	own, err := config.Read(files, dir)
	if err != nil {
		return settings, err
	}
	if len(own.Paths) > 0 {
		settings.Paths = own.Paths
	}
	maps.Copy(own.Declared, settings.Declared)
	settings.Declared = own.Declared
	settings.Include = slices.Concat(own.Include, settings.Include)
	settings.Exclude = slices.Concat(own.Exclude, settings.Exclude)
	settings.External = slices.Concat(own.External, settings.External)
	return settings, nil
}

// IsOwnFrozen reports whether an input names the project's frozen folder or a
// file of it, and not sources that are kept in the same folder.
func (l *Loader) IsOwnFrozen(input string) bool {
	folder := input
	if path.Ext(input) == lockfile.Extension {
		folder = filepath.Dir(input)
	} else if !l.isFrozenFolder(input) {
		return false
	}
	return l.Disk.Identity(folder) == l.Disk.Identity(l.Config.Frozen)
}

func (l *Loader) isFrozenFolder(input string) bool {
	entries, _ := l.Disk.ReadDir(input) // Looking for sources there will report the error.
	hasFrozen := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return path.Ext(e.Name()) == lockfile.Extension })
	hasSources := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return source.IsProto(e.Name()) })
	return hasFrozen && !hasSources && l.Disk.Identity(input) != l.Disk.Identity(".")
}

// frozen returns nil if the input is not a frozen file or folder.
func (l *Loader) frozen(ctx context.Context, input string) (*shape.Contract, error) {
	info, err := l.Disk.Stat(input)
	switch {
	case path.Ext(input) == lockfile.Extension && (err != nil || !info.IsDir()):
		text, err := textfile.Read(l.Disk.Path(input), lockfile.MaxFileSize)
		if err != nil {
			return nil, err
		}
		return lockfile.Parse(input, text)
	case l.isFrozenFolder(input):
		folder, err := lockfile.Open(ctx, l.Disk.Path(input))
		if err != nil {
			return nil, err
		}
		return folder.Contract, nil
	}
	return nil, nil
}

func (l *Loader) sources(ctx context.Context, files source.FileSystem, settings config.Config) (*shape.Contract, error) {
	tree, err := source.Find(ctx, files, settings.Selection)
	if err != nil {
		return nil, err
	}
	sources := parse.Sources{
		Inputs: tree.Inputs, Locate: tree.Locate, External: settings.External, Progress: l.Progress,
		Load: func(name string) (*parse.File, error) {
			data, err := files.ReadFile(name, parse.MaxFileSize)
			if err != nil {
				return nil, err
			}
			if l.Reduce != nil {
				return l.Reduce(name, data)
			}
			return ReduceFile(name, data)
		},
	}
	contract, err := parse.Compile(ctx, sources)
	if errors.Is(err, parse.ErrAbsentImport) && tree.Widen(ctx) {
		return parse.Compile(ctx, sources)
	}
	return contract, err
}
