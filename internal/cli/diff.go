package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

func (a *app) diffCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare any two inputs",
		Long: `Compare any two inputs. Risky and breaking changes fail.

` + inputHelp,
		Example: "  wirefreeze diff v1/proto v2/proto -I third_party",
		Args:    arguments(2, 2),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), &f, args[0], args[1]) },
	}
	f.forSources(cmd)
	f.forReport(cmd)
	f.forGate(cmd, gate.FailOnRisky)
	return cmd
}

const inputHelp = `An input is a .proto file, a folder of sources, a frozen file or a frozen folder.`

func (a *app) diff(ctx context.Context, f *flags, oldInput, newInput string) error {
	settings, err := f.settings()
	if err != nil {
		return err
	}
	before, err := a.load(ctx, settings, oldInput)
	if err != nil {
		return err
	}
	after, err := a.load(ctx, settings, newInput)
	if err != nil {
		return err
	}
	scope, err := f.scope(before, after)
	if err != nil {
		return err
	}
	result := compat.Compare(before, after, scope)
	return a.conclude(f, report.Build(result, settings.Policy.Apply(result.Findings), f.witnessLimit()), report.Text{})
}
