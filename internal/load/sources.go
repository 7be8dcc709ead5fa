package load

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// sources finds and compiles .proto files.
func (l *Loader) sources(ctx context.Context, from origin, settings Settings) (*shape.Contract, error) {
	tree, err := source.Find(ctx, from.files, settings.Selection, from.listIgnored)
	if err != nil {
		return nil, err
	}
	reduce := l.Reduce
	if reduce == nil {
		reduce = ReduceFile
	}
	sources := parse.Sources{
		Inputs:   tree.Inputs,
		External: settings.External,
		Progress: l.Progress,
		Locate: func(importer, importPath string) (string, bool) {
			return tree.Locate(strings.TrimPrefix(importer, from.label), importPath)
		},
		Load: func(name string) (*parse.File, error) {
			data, err := from.files.ReadFile(name, parse.MaxFileSize)
			if err != nil {
				return nil, err
			}
			defer textfile.Recycle(data)
			return reduce(from.label+name, data)
		},
	}
	contract, err := parse.Compile(ctx, sources)
	if errors.Is(err, parse.ErrAbsentImport) && tree.Widen(ctx) {
		contract, err = parse.Compile(ctx, sources)
	}
	switch {
	case tree.Err() != nil:
		return nil, fmt.Errorf("cannot look for an import: %w", tree.Err())
	case errors.Is(err, parse.ErrAbsentImport):
		return nil, withUnsearched(err, tree.Unsearched())
	case err == nil && contract.Empty():
		contract.EmptyPackages, err = declaredPackages(sources)
	}
	return contract, err
}

// declaredPackages returns the packages of the input files.
func declaredPackages(sources parse.Sources) (map[shape.Name]bool, error) {
	packages := map[shape.Name]bool{}
	for _, name := range sources.Inputs {
		file, err := sources.Load(name)
		if err != nil {
			return nil, err
		}
		packages[file.Package] = true
	}
	return packages, nil
}

// withUnsearched adds to the error of an absent import the places where it may be.
func withUnsearched(absent error, unsearched []error) error {
	const mostShown = 5
	if len(unsearched) == 0 {
		return absent
	}
	var errs []error
	for _, err := range unsearched[:min(mostShown, len(unsearched))] {
		errs = append(errs, fmt.Errorf("an import was not found, and may be in what could not be read: %w", err))
	}
	if joined, ok := absent.(interface{ Unwrap() []error }); ok {
		return errors.Join(append(errs, joined.Unwrap()...)...) // Only a flat list is shown in full.
	}
	return errors.Join(append(errs, absent)...)
}
