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
		files := a.projectFiles(f)
		if isTerminal(a.stdout) {
			_, _ = io.WriteString(a.stdout, clearScreen)
		}
		a.sources = sourceLines{} // Quotations must show the files as they are now.
		a.observe = files.Note
		err := a.check(ctx, f, inputs)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			a.fail(err)
		}
		_, _ = io.WriteString(a.stderr, "Watching for changes; Ctrl-C ends it.\n")
		if files.Wait(ctx) != nil {
			return nil //nolint:nilerr // An interruption is how watching ends.
		}
	}
}

// projectFiles returns the files to watch beside the sources: the settings, the
// ignore list and the frozen contract.
func (a *app) projectFiles(f *flags) *watch.Files {
	files := &watch.Files{}
	files.Note(config.FileName)
	files.Note(".gitignore")
	// The check that follows meets the same errors, and reports them.
	p, err := a.project(f)
	if err != nil {
		return files
	}
	files.Note(p.FrozenPath())
	entries, _ := os.ReadDir(p.FrozenPath())
	for _, entry := range entries {
		files.Note(filepath.Join(p.FrozenPath(), entry.Name()))
	}
	return files
}
