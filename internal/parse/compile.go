package parse

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Sources is a set of files to compile.
type Sources struct {
	// Inputs are the files whose definitions are the contract.
	Inputs []string
	// Load reduces one file. It is called from several goroutines at once.
	Load func(path string) (*File, error)
	// Locate returns the file that an import in the file from refers to.
	Locate func(from, importPath string) (path string, ok bool)
	// External names the types that may be missing with their imports.
	External shape.Patterns
	// Progress, if set, hears how many of the files found so far are read. It
	// is called from several goroutines at once.
	Progress func(done, total int)
}

// Compile returns the wire shape of the inputs and of all that they reach. The
// result may be empty; it has no memory.
func Compile(ctx context.Context, sources Sources) (*shape.Contract, error) {
	units, err := loadUnits(ctx, sources)
	if err != nil {
		return nil, err
	}
	if err := findImportCycle(units); err != nil {
		return nil, err
	}
	return link(units, sources.External)
}

// unit is a file in its place among the others.
type unit struct {
	*File
	own bool
	// imports lines up with File.Imports, with nil for an absent one.
	imports []*unit
}

// loadUnits reads the inputs and then their imports, wave by wave.
func loadUnits(ctx context.Context, sources Sources) ([]*unit, error) {
	var units []*unit
	byPath, builtIns := map[string]*unit{}, map[string]*unit{}
	var wave []string
	enqueue := func(path string, own bool) *unit {
		if byPath[path] == nil {
			byPath[path] = &unit{own: own}
			wave = append(wave, path)
		}
		return byPath[path]
	}
	for _, path := range sources.Inputs {
		enqueue(path, true)
	}
	var done atomic.Int64
	for linked := 0; len(wave) > 0 || linked < len(units); {
		total := len(byPath)
		files, errs := parallel.Map(ctx, wave, func(path string) (*File, error) {
			if sources.Progress != nil {
				defer func() { sources.Progress(int(done.Add(1)), total) }()
			}
			return sources.Load(path)
		})
		if errs != nil {
			return nil, errors.Join(errs...)
		}
		for i, path := range wave {
			u := byPath[path]
			// A vendored copy of protobuf's own files is not the user's contract.
			u.File, u.own = files[i], u.own && files[i].Package != shape.WellKnownPackage && files[i].Package != "google.protobuf.compiler"
			units = append(units, u)
		}
		wave = nil
		for ; linked < len(units); linked++ {
			u := units[linked]
			u.imports = make([]*unit, len(u.Imports))
			for i, imported := range u.Imports {
				// Each compiler brings its own descriptor.proto, so only ours gives
				// one shape for sources and for what any of them compiled.
				if !isProtobufsOwn(imported.Path) {
					if path, ok := sources.Locate(u.Path, imported.Path); ok {
						u.imports[i] = enqueue(path, false)
						continue
					}
				}
				if builtIns[imported.Path] == nil {
					file, err := builtIn(imported.Path)
					if errors.Is(err, fs.ErrNotExist) {
						continue
					} else if err != nil {
						return nil, err
					}
					builtIns[imported.Path] = &unit{File: file}
					units = append(units, builtIns[imported.Path])
				}
				u.imports[i] = builtIns[imported.Path]
			}
		}
	}
	return units, nil
}

func findImportCycle(units []*unit) error {
	finished := make(map[*unit]bool, len(units))
	var trail []*unit
	var visit func(u *unit) error
	visit = func(u *unit) error {
		finished[u] = false
		trail = append(trail, u)
		for i, next := range u.imports {
			switch done, seen := finished[next]; {
			case next == nil || done:
			case seen:
				var paths []string
				for _, member := range trail[slices.Index(trail, next):] {
					paths = append(paths, member.Path)
				}
				return shape.Errorf(u.Imports[i].Pos, "import cycle: %s -> %s", strings.Join(paths, " -> "), next.Path)
			default:
				if err := visit(next); err != nil {
					return err
				}
			}
		}
		finished[u], trail = true, trail[:len(trail)-1]
		return nil
	}
	for _, u := range units {
		if !finished[u] {
			if err := visit(u); err != nil {
				return err
			}
		}
	}
	return nil
}
