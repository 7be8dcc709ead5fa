package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild/export"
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
			p, err := a.project(&f)
			if err != nil {
				return err
			}
			dir, inputs := args[0], args[1:]
			var contract *shape.Contract
			if len(inputs) > 0 {
				contract, err = p.load(cmd.Context(), inputs...)
			} else if folder, openErr := lockfile.Open(cmd.Context(), p.Config.Frozen); openErr != nil {
				err = openErr
			} else if contract = folder.Contract; contract.Empty() {
				err = f.noContract(folder.Path, nil)
			}
			if err != nil {
				return err
			}
			contract = load.Beside(contract, shape.NewContract())
			result, err := export.Write(contract, dir)
			if err != nil {
				return err
			}
			if len(result.Stubs) > 0 {
				a.say("Written as empty messages, being known by name alone: %s, such as %s.", report.Plural(len(result.Stubs), "type"), result.Stubs[0])
			}
			a.say("Exported %s to %s (%s).", report.Census(contract, nil), dir, report.Plural(result.Files, "file"))
			return nil
		},
	}
	f.forInputs(cmd)
	f.forFrozen(cmd)
	return cmd
}
