package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// project loads inputs under the settings file and the flags.
type project struct {
	load.Loader
	flags  *flags
	stderr io.Writer
}

func (a *app) project(f *flags) (*project, error) {
	settings, err := f.settings()
	return &project{load.Loader{Config: settings, Headers: f.headers}, f, a.stderr}, err
}

func (p *project) load(ctx context.Context, inputs ...string) (*shape.Contract, error) {
	progress := newProgress(p.stderr, "Reading sources: %d of %d files")
	defer progress.clear()
	loader := p.Loader
	loader.Progress = progress.update
	return loader.Load(ctx, inputs...)
}

// loadCurrent loads what is to be held against the frozen contract, which that
// contract itself would always pass.
func (p *project) loadCurrent(ctx context.Context, inputs []string) (*shape.Contract, error) {
	if i := slices.IndexFunc(inputs, p.IsOwnFrozen); i >= 0 {
		return nil, fmt.Errorf("%s: this is the frozen contract itself; name the sources instead, or no path at all", inputs[i])
	}
	return p.load(ctx, inputs...)
}

// base returns nil without --base.
func (p *project) base(ctx context.Context) (*shape.Contract, error) {
	if p.flags.base == nil {
		return nil, nil
	}
	return p.Base(ctx, *p.flags.base)
}
