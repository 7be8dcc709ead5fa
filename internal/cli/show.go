package cli

import (
	"context"
	"io"
	"maps"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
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
			return a.show(cmd.Context(), &f, inputs)
		},
	}
	f.forSources(cmd)
	return cmd
}

func (a *app) show(ctx context.Context, f *flags, inputs []string) error {
	p, err := a.project(f)
	if err != nil {
		return err
	}
	contract, err := p.Load(ctx, inputs...)
	if err != nil {
		return err
	}
	contract = load.Standalone(contract)
	scope := shape.Scope(f.packages)
	if err := gate.RequirePackages(scope, contract); err != nil {
		return err
	}
	texts := lockfile.Format(contract)
	maps.DeleteFunc(texts, func(pkg shape.Name, _ string) bool { return !scope.Has(pkg) })
	_, err = io.WriteString(a.stdout, texts.Join())
	return err
}
