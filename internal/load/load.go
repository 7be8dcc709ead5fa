// Package load turns an input, as a user names it, into a contract.
package load

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/reflection"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/memo"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Settings say where a project's sources are.
type Settings struct {
	source.Selection
	// External names the types that may be missing with their imports.
	External shape.Patterns
}

// SettingsReader returns the settings that a folder has of its own, or nil.
type SettingsReader func(files source.FileSystem, dir string) (*Settings, error)

// Loader reads inputs under one project's settings.
type Loader struct {
	Disk     source.Disk
	Settings Settings
	// ReadSettings lets a folder or a revision that has settings of its own say
	// where its sources are. Without it, none has any.
	ReadSettings SettingsReader
	// Progress is as for parse.Sources.
	Progress func(done, total int)
	// Reduce stands in for ReduceFile if it is set, as a cache does.
	Reduce Reducer
	// Headers go to a server that is an input, each as "Name: value".
	Headers []string
	// Observe, if set, hears of each input file or folder before it is read.
	Observe func(path string)
}

// Reducer turns the bytes of one .proto file into its facts, and keeps no hold
// on them. It is called from several goroutines at once.
type Reducer func(name string, data []byte) (*parse.File, error)

// ReduceFile is the Reducer that parses.
func ReduceFile(name string, data []byte) (*parse.File, error) {
	return parse.Text(name, textfile.Decode(data))
}

// Remembering returns a Reducer that keeps in memory what another returned, for
// up to capacity bytes of source.
func Remembering(reduce Reducer, capacity int) Reducer {
	type key struct {
		name    string
		content [sha256.Size]byte
	}
	files := memo.New[key, *parse.File](capacity)
	return func(name string, data []byte) (*parse.File, error) {
		return files.Get(key{name, sha256.Sum256(data)}, func() (*parse.File, int, error) {
			file, err := reduce(name, data)
			return file, len(name) + len(data), err
		})
	}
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
	contract, err := l.sources(ctx, files, "", l.Settings)
	return l.nonEmpty(nil, contract, err)
}

func (l *Loader) nonEmpty(inputs []string, contract *shape.Contract, err error) (*shape.Contract, error) {
	if err == nil && Standalone(contract).Empty() {
		if inputs = l.paths(inputs); len(inputs) == 0 {
			inputs = []string{"."}
		}
		err = fmt.Errorf("%s: no definitions: found no message, enum or rpc that is not excluded", strings.Join(inputs, ", "))
	}
	return contract, err
}

func (l *Loader) paths(inputs []string) []string {
	if len(inputs) == 0 {
		return l.Settings.Paths
	}
	return inputs
}

func (l *Loader) load(ctx context.Context, inputs []string) (*shape.Contract, error) {
	switch i := slices.IndexFunc(inputs, IsRemote); {
	case i < 0 && l.Observe != nil:
		return l.local(ctx, source.Observed{Disk: l.Disk, Observe: l.Observe}, "", inputs)
	case i < 0:
		return l.local(ctx, l.Disk, "", inputs)
	case len(inputs) > 1:
		return nil, fmt.Errorf("%s: a revision or a server must be the only input", inputs[i])
	case reflection.IsAddress(inputs[0]):
		return l.server(ctx, inputs[0])
	}
	return l.revision(ctx, inputs[0])
}

// IsRemote reports whether an input is a git revision or a server, and no path.
func IsRemote(input string) bool {
	return strings.HasPrefix(input, gitPrefix) || reflection.IsAddress(input)
}

// local loads paths. The label goes before each file's name in positions.
func (l *Loader) local(ctx context.Context, files source.FileSystem, label string, inputs []string) (*shape.Contract, error) {
	settings := l.Settings
	if settings.Paths = l.paths(inputs); len(inputs) != 1 {
		return l.sources(ctx, files, label, settings)
	}
	input := inputs[0]
	info, err := files.Stat(input)
	_, onDisk := files.(source.Disk)
	isFile := err != nil || !info.IsDir()
	switch {
	case isFile && hasExtension(input, lockfile.Extension):
		data, err := files.ReadFile(input, lockfile.MaxFileSize)
		if err != nil {
			return nil, err
		}
		return lockfile.Parse(label+input, textfile.Decode(data))
	case isFile && hasExtension(strings.TrimSuffix(strings.ToLower(input), ".gz"), descriptorExtensions...):
		data, err := files.ReadFile(input, MaxDescriptorSetSize)
		if err != nil {
			return nil, err
		}
		project := *l
		project.Settings.Exclude = slices.Concat(l.Settings.Exclude, source.ModuleExcludes(files))
		return project.LoadDescriptorSet(ctx, label+input, data)
	case isFrozenFolder(files, input) && onDisk:
		folder, err := lockfile.Open(ctx, l.Disk.Path(input)) // It may have a freeze that was cut short.
		if err != nil {
			return nil, err
		}
		return folder.Contract, nil
	case isFrozenFolder(files, input):
		return ReadFrozenFolder(ctx, files, label, input)
	}
	if isFile {
		return l.sources(ctx, files, label, settings)
	}
	own, err := l.ownSettings(files, input)
	if err != nil {
		return nil, err
	}
	return l.sources(ctx, files, label, settings.with(own))
}

var descriptorExtensions = []string{".binpb", ".pb", ".bin", ".desc", ".protoset", ".json"}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func (l *Loader) ownSettings(files source.FileSystem, dir string) (*Settings, error) {
	if l.ReadSettings == nil {
		return nil, nil
	}
	return l.ReadSettings(files, dir)
}

// with adds the settings of a folder that is a project of its own, such as
// another checkout. own may be nil.
func (settings Settings) with(own *Settings) Settings {
	if own == nil {
		return settings
	}
	if len(own.Paths) > 0 {
		settings.Paths = own.Paths
	}
	maps.Copy(own.Declared, settings.Declared)
	settings.Declared = own.Declared
	settings.Include = slices.Concat(own.Include, settings.Include)
	settings.Exclude = slices.Concat(own.Exclude, settings.Exclude)
	settings.External = slices.Concat(own.External, settings.External)
	return settings
}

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

func isFrozenFolder(files source.FileSystem, input string) bool {
	entries, _ := files.ReadDir(input) // Looking for sources there will report the error.
	hasSources := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return source.IsProto(e.Name()) })
	return len(FrozenFiles(files, input)) > 0 && !hasSources && files.Identity(input) != files.Identity(".")
}

// FrozenFiles returns the paths of the frozen files in a folder.
func FrozenFiles(files source.FileSystem, dir string) (names []string) {
	entries, _ := files.ReadDir(dir)
	for _, entry := range entries {
		if lockfile.IsFileName(entry.Name()) {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names
}

// ReadFrozenFolder reads frozen files wherever they are. The label goes before
// each name in positions.
func ReadFrozenFolder(ctx context.Context, files source.FileSystem, label, dir string) (*shape.Contract, error) {
	return lockfile.ReadFiles(ctx, FrozenFiles(files, dir), func(name string) (string, []byte, error) {
		data, err := files.ReadFile(name, lockfile.MaxFileSize)
		return label + name, data, err
	})
}

func (l *Loader) sources(ctx context.Context, files source.FileSystem, label string, settings Settings) (*shape.Contract, error) {
	tree, err := source.Find(ctx, files, settings.Selection)
	if err != nil {
		return nil, err
	}
	reduce := l.Reduce
	if reduce == nil {
		reduce = ReduceFile
	}
	sources := parse.Sources{
		Inputs: tree.Inputs, External: settings.External, Progress: l.Progress,
		Locate: func(from, importPath string) (string, bool) {
			return tree.Locate(strings.TrimPrefix(from, label), importPath)
		},
		Load: func(name string) (*parse.File, error) {
			data, err := files.ReadFile(name, parse.MaxFileSize)
			if err != nil {
				return nil, err
			}
			defer textfile.Recycle(data)
			return reduce(label+name, data)
		},
	}
	contract, err := parse.Compile(ctx, sources)
	if errors.Is(err, parse.ErrAbsentImport) && tree.Widen(ctx) {
		return parse.Compile(ctx, sources)
	}
	return contract, err
}
