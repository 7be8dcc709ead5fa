package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/cache"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// project loads inputs under the settings file and the flags.
type project struct {
	load.Loader
	flags  *flags
	stderr io.Writer
}

func (a *app) project(f *flags) (*project, error) {
	relaxCollector()
	settings, err := f.settings()
	return &project{load.Loader{Config: settings, Headers: f.headers, Observe: a.observe}, f, a.stderr}, err
}

// cache returns nil if there is to be none. Each set of inputs has its own pack,
// so that the two sides of a diff do not push each other out.
func (p *project) cache(inputs []string) *cache.Pack {
	dir := os.Getenv("WIREFREEZE_CACHE")
	if user, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(user, "wirefreeze")
	}
	if dir == "" || p.flags.noCache {
		return nil
	}
	if slices.ContainsFunc(inputs, load.IsRemote) {
		inputs = []string{"git:"} // One revision is much like the next.
	}
	return cache.Open(dir, strings.Join(append([]string{p.Disk.Identity(".")}, inputs...), "\x00"), cache.MaxSize)
}

func (p *project) load(ctx context.Context, inputs ...string) (*shape.Contract, error) {
	progress := newProgress(p.stderr, "Reading sources: %d of %d files")
	defer progress.clear()
	loader := p.Loader
	loader.Progress = progress.update
	if pack := p.cache(inputs); pack != nil {
		defer pack.Save()
		loader.Reduce = func(name string, data []byte) (*parse.File, error) { return pack.Reduce(name, data, load.ReduceFile) }
	}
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
