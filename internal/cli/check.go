package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/config"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/source"
)

func (a *app) checkCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Compare the sources with the frozen contract",
		Long: `Compare the sources with the frozen contract. Any difference fails, additions too:
what is not frozen is not protected. Nothing is written.

Without paths, the sources are the roots in wirefreeze.yaml, else the modules in
buf.yaml, else the .proto files under the current folder.

With --server and --contract, the service judges them against its own contract and
policy. There, safe changes pass by default.`,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if remotely, err := f.remote.chosen(cmd); err != nil {
				return err
			} else if remotely {
				return a.checkRemotely(cmd.Context(), &f, inputs)
			}
			return a.check(cmd.Context(), &f, inputs)
		},
	}
	f.forSources(cmd)
	f.forReport(cmd)
	f.forGate(cmd, gate.FailOnAny)
	f.forFrozen(cmd)
	f.remote.forLine(cmd)
	return cmd
}

func (a *app) check(ctx context.Context, f *flags, inputs []string) error {
	settings, err := f.settings()
	if err != nil {
		return err
	}
	current, err := a.loadCurrent(ctx, settings, inputs)
	if err != nil {
		return err
	}
	folder, err := lockfile.Open(ctx, settings.Frozen)
	if err != nil {
		return err
	}
	if !folder.Exists() {
		if dir, ok := projectAbove(settings.Frozen); ok {
			return fmt.Errorf("%s: no frozen contract here, but %s has one; run wirefreeze in that folder", settings.Frozen, dir)
		}
		return fmt.Errorf("%s: no frozen contract here; create it with: %s", settings.Frozen, shellLine(f.freezeLine(inputs)))
	}
	scope, err := f.scope(folder.Contract, current)
	if err != nil {
		return err
	}
	settings.Policy.FailOn = cmp.Or(settings.Policy.FailOn, gate.FailOnAny)
	result := compat.Compare(folder.Contract, current, scope)
	r := report.Build(result, settings.Policy.Apply(result.Findings), f.witnessLimit())
	text := report.Text{Advice: freezeAdvice(f.freezeLine(inputs), r)}
	if len(r.GetFindings()) == 0 {
		text.Summary = "Passed: the sources match the frozen contract (" + report.Census(current, scope) + ")."
	}
	return a.conclude(f, r, text)
}

// projectAbove returns the nearest folder above the working one, and in the
// same repository, that has a frozen contract.
func projectAbove(frozen string) (string, bool) {
	for dir := source.Disk("").Identity("."); dir != filepath.Dir(dir); {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
		if files, _ := fs.Glob(os.DirFS(filepath.Join(dir, frozen)), "*"+lockfile.Extension); len(files) > 0 {
			return dir, true
		}
	}
	return "", false
}

// loadCurrent loads what is to be held against the frozen contract, which that
// contract itself would always pass.
func (a *app) loadCurrent(ctx context.Context, settings config.Config, inputs []string) (*shape.Contract, error) {
	loader := load.Loader{Config: settings}
	if i := slices.IndexFunc(inputs, loader.IsOwnFrozen); i >= 0 {
		return nil, fmt.Errorf("%s: this is the frozen contract itself; name the sources instead, or no path at all", inputs[i])
	}
	return a.load(ctx, settings, inputs...)
}

func (a *app) load(ctx context.Context, settings config.Config, inputs ...string) (*shape.Contract, error) {
	progress := newProgress(a.stderr)
	defer progress.clear()
	loader := load.Loader{Config: settings, Progress: progress.update}
	return loader.Load(ctx, inputs...)
}
