package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

func (a *app) checkCommand() *cobra.Command {
	var f flags
	var watching bool
	cmd := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Compare the sources with the frozen contract",
		Long: `Compare the sources with the frozen contract. Any difference fails, additions too:
what is not frozen is not protected. Nothing is written.

Without paths, the sources are the roots in wirefreeze.yaml, else the modules in
buf.yaml, else the .proto files under the current folder.

` + inputHelp + `

With --server and --contract, the service judges them against its own contract and
policy. There, safe changes pass by default.`,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if remotely, err := f.remote.chosen(cmd); err != nil {
				return err
			} else if remotely {
				return a.checkRemotely(cmd.Context(), &f, inputs)
			} else if watching {
				return a.watch(cmd.Context(), &f, inputs)
			}
			return a.check(cmd.Context(), &f, inputs)
		},
	}
	f.forSources(cmd)
	f.forReport(cmd)
	f.forGate(cmd, gate.FailOnAny)
	f.forFrozen(cmd)
	f.forBase(cmd, "also judge against the frozen contract at the merge base with this git `REF`")
	cmd.Flags().BoolVar(&watching, "watch", false, "check again whenever a file is saved")
	f.remote.forLine(cmd)
	return cmd
}

func (a *app) check(ctx context.Context, f *flags, inputs []string) error {
	p, err := a.project(f)
	if err != nil {
		return err
	}
	// Each side has steps that only one processor can do, so the two overlap.
	openFolder := sync.OnceValues(func() (*lockfile.Folder, error) { return lockfile.Open(ctx, p.Config.Frozen) })
	go func() { _, _ = openFolder() }()
	current, err := p.loadCurrent(ctx, inputs)
	if err != nil {
		return err
	}
	folder, err := openFolder()
	if err != nil {
		return err
	}
	base, err := p.base(ctx)
	if err != nil {
		return err
	}
	if !folder.Exists() && (base == nil || base.Empty()) {
		return f.noContract(p.Config.Frozen, inputs)
	}
	p.Config.Policy.FailOn = cmp.Or(p.Config.Policy.FailOn, gate.FailOnAny)
	if base != nil {
		return a.checkWithBase(p, inputs, base, folder, current)
	}
	current = load.Beside(current, folder.Contract)
	scope, err := f.scope(folder.Contract, current)
	if err != nil {
		return err
	}
	result := compat.Compare(folder.Contract, current, scope)
	r := report.Build(p.Config.Policy.Apply(result.Findings), f.witnessLimit())
	text := report.Text{Advice: freezeAdvice(f.freezeLine(inputs), r.GetFindings())}
	if len(r.GetFindings()) == 0 {
		text.Summary = "Passed: " + matches(inputs) + " the frozen contract (" + report.Census(current, scope) + ")."
	}
	return a.conclude(f, r, text)
}

func matches(inputs []string) string {
	if len(inputs) == 1 && load.IsRemote(inputs[0]) {
		return inputs[0] + " matches"
	}
	return "the sources match"
}

func (f *flags) noContract(frozen string, inputs []string) error {
	if dir, ok := projectAbove(frozen); ok {
		return fmt.Errorf("%s: no frozen contract here, but %s has one; run wirefreeze in that folder", frozen, dir)
	}
	return fmt.Errorf("%s: no frozen contract here; create it with: %s", frozen, shellLine(f.freezeLine(inputs)))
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
