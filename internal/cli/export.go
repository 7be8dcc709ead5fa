package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func (a *app) exportCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "export DIR [INPUT...]",
		Short: "Write the frozen contract, or any input, as .proto files",
		Long: `Write the frozen contract, or any input, as .proto files with the same wire shape.
DIR must be new or empty.

` + inputHelp,
		Example: "  wirefreeze export proto\n  wirefreeze export proto grpc://localhost:8080",
		Args:    arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.export(cmd.Context(), &f, args[0], args[1:])
		},
	}
	f.forInputs(cmd)
	f.forFrozen(cmd)
	return cmd
}

func (a *app) export(ctx context.Context, f *flags, dir string, inputs []string) error {
	p, err := a.project(f)
	if err != nil {
		return err
	}
	var contract *shape.Contract
	if len(inputs) > 0 {
		contract, err = p.Load(ctx, inputs...)
	} else {
		contract, err = p.Frozen(ctx)
	}
	if err != nil {
		return f.withFreezeCommand(err, nil)
	}
	contract = load.Standalone(contract)
	result, err := project.Export(contract, dir)
	if err != nil {
		return err
	}
	if stubs := result.Stubs; len(stubs) > 0 {
		count := report.Plural(len(stubs), "type")
		a.say("Written as empty messages, being known by name alone: %s, such as %s.", count, stubs[0])
	}
	a.say("Exported %s to %s (%s).", report.Census(contract, nil), dir, report.Plural(result.Files, "file"))
	return nil
}
