package cli

import (
	"context"

	"github.com/spf13/cobra"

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
		Example: "  wirefreeze diff v1/proto v2/proto -I third_party\n  wirefreeze diff git:v1.4.0 .",
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.diff(cmd.Context(), &f, args[0], args[1])
		},
	}
	f.forSources(cmd)
	f.forReport(cmd)
	f.forGate(cmd, gate.FailOnRisky)
	return cmd
}

func (a *app) diff(ctx context.Context, f *flags, oldInput, newInput string) error {
	p, err := a.project(f)
	if err != nil {
		return err
	}
	result, err := p.Diff(ctx, oldInput, newInput)
	if err != nil {
		return err
	}
	return a.conclude(f, result.Report, report.Text{})
}
