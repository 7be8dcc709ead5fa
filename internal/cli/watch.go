package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/cli/watch"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
)

// watch checks until it is interrupted, and leaves the exit code of the last check.
func (a *app) watch(ctx context.Context, f *flags, inputs []string) error {
	if slices.ContainsFunc(inputs, load.IsRemote) {
		return errors.New("--watch needs files as its input")
	}
	for {
		files := &watch.Files{}
		files.Note(config.FileName)
		files.Note(".gitignore")
		if p, err := a.project(f); err == nil { // Otherwise the check reports the error.
			files.Note(p.FrozenPath())
			entries, _ := os.ReadDir(p.FrozenPath()) // The check reports this error too.
			for _, entry := range entries {
				files.Note(filepath.Join(p.FrozenPath(), entry.Name()))
			}
		}
		if isTerminal(a.stdout) {
			_, _ = io.WriteString(a.stdout, "\x1b[H\x1b[2J")
		}
		a.sources, a.observe = sourceLines{}, files.Note
		if err := a.check(ctx, f, inputs); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			a.fail(err)
		}
		_, _ = io.WriteString(a.stderr, "Watching for changes; Ctrl-C ends it.\n")
		if files.Wait(ctx) != nil {
			return nil //nolint:nilerr // An interruption is how watching ends.
		}
	}
}
