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

// unit is a file in its place among the others.
type unit struct {
	*File
	// own is set if the file's definitions are the contract, and not only imported.
	own bool
	// imports lines up with File.Imports, with nil for an absent one.
	imports []*unit
}

// unitLoader reads the inputs and then their imports, wave by wave. The files
// of one wave are read in parallel.
type unitLoader struct {
	sources Sources
	// units has the files that have been read, in an order that is always the same.
	units    []*unit
	byPath   map[string]*unit
	builtIns map[string]*unit
	// wave has the paths that are to be read next.
	wave      []string
	filesRead atomic.Int64
}

func loadUnits(ctx context.Context, sources Sources) ([]*unit, error) {
	l := &unitLoader{sources: sources, byPath: map[string]*unit{}, builtIns: map[string]*unit{}}
	for _, path := range sources.Inputs {
		l.enqueue(path).own = true
	}
	next := 0 // The first unit whose imports have not been found.
	for len(l.wave) > 0 {
		if err := l.readWave(ctx); err != nil {
			return nil, err
		}
		// Built-in files join l.units while this loop runs.
		for ; next < len(l.units); next++ {
			if err := l.findImports(l.units[next]); err != nil {
				return nil, err
			}
		}
	}
	return l.units, nil
}

// enqueue returns the unit for a path. A new one has no File until the next wave is read.
func (l *unitLoader) enqueue(path string) *unit {
	if l.byPath[path] == nil {
		l.byPath[path] = &unit{}
		l.wave = append(l.wave, path)
	}
	return l.byPath[path]
}

func (l *unitLoader) readWave(ctx context.Context) error {
	total := len(l.byPath)
	files, errs := parallel.Map(ctx, l.wave, func(path string) (*File, error) {
		file, err := l.sources.Load(path)
		if l.sources.Progress != nil {
			l.sources.Progress(int(l.filesRead.Add(1)), total)
		}
		return file, err
	})
	if errs != nil {
		return errors.Join(errs...)
	}
	for i, path := range l.wave {
		u := l.byPath[path]
		u.File = files[i]
		// A vendored copy of protobuf's own files is not the user's contract.
		if u.Package == shape.WellKnownPackage || u.Package == "google.protobuf.compiler" {
			u.own = false
		}
		l.units = append(l.units, u)
	}
	l.wave = nil
	return nil
}

func (l *unitLoader) findImports(u *unit) error {
	u.imports = make([]*unit, len(u.Imports))
	for i, imported := range u.Imports {
		found, err := l.findImport(u, imported.Path)
		if err != nil {
			return err
		}
		u.imports[i] = found
	}
	return nil
}

// findImport returns nil for an import that is absent.
func (l *unitLoader) findImport(from *unit, importPath string) (*unit, error) {
	// Each compiler brings its own descriptor.proto, so only ours gives one
	// shape for sources and for what any of them compiled.
	if !isProtobufsOwn(importPath) {
		if path, ok := l.sources.Locate(from.Path, importPath); ok {
			return l.enqueue(path), nil
		}
	}
	if u := l.builtIns[importPath]; u != nil {
		return u, nil
	}
	file, err := builtIn(importPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	u := &unit{File: file}
	l.builtIns[importPath] = u
	l.units = append(l.units, u)
	return u, nil
}

func findImportCycle(units []*unit) error {
	// finished is false for the units on the trail, and has no entry for those not yet seen.
	finished := make(map[*unit]bool, len(units))
	var trail []*unit
	var visit func(u *unit) error
	visit = func(u *unit) error {
		finished[u] = false
		trail = append(trail, u)
		for i, next := range u.imports {
			done, seen := finished[next]
			if next == nil || done {
				continue
			}
			if seen {
				return cycleError(u.Imports[i].Pos, trail[slices.Index(trail, next):])
			}
			if err := visit(next); err != nil {
				return err
			}
		}
		finished[u] = true
		trail = trail[:len(trail)-1]
		return nil
	}
	for _, u := range units {
		if finished[u] {
			continue
		}
		if err := visit(u); err != nil {
			return err
		}
	}
	return nil
}

func cycleError(pos shape.Pos, cycle []*unit) error {
	var paths []string
	for _, u := range cycle {
		paths = append(paths, u.Path)
	}
	return shape.Errorf(pos, "import cycle: %s -> %s", strings.Join(paths, " -> "), paths[0])
}
