package load

import (
	"context"
	"errors"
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
		return parse.Compile(ctx, sources)
	}
	return contract, err
}
