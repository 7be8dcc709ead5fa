package cli

import (
	"io"
	"maps"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func (a *app) showCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "show [INPUT]",
		Short: "Print an input's wire shape as frozen text",
		Long:  "Print an input's wire shape as frozen text; without one, that of the sources.\n\n" + inputHelp,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			settings, err := f.settings()
			if err != nil {
				return err
			}
			contract, err := a.load(cmd.Context(), settings, inputs...)
			if err != nil {
				return err
			}
			scope, err := f.scope(contract)
			if err != nil {
				return err
			}
			texts := lockfile.Format(contract)
			maps.DeleteFunc(texts, func(pkg shape.Name, _ string) bool { return !scope.Has(pkg) })
			_, err = io.WriteString(a.stdout, texts.Join())
			return err
		},
	}
	f.forSources(cmd)
	return cmd
}
