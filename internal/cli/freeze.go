package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// acceptance is what the user lets through.
type acceptance struct {
	ids    []string
	reason string
}

const acceptAll = "all"

func (a *app) freezeCommand() *cobra.Command {
	var f flags
	var accept acceptance
	var from int64
	var withHistory bool
	cmd := &cobra.Command{
		Use:   "freeze [INPUT...]",
		Short: "Write the frozen contract",
		Long: `Write the frozen contract. Safe changes are recorded as they are. Each risky or
breaking one needs --accept with its ID, and a --reason; without that nothing is
written. The sources are found as for "wirefreeze check".

With --server and --contract, the service records them as a new revision, and each
risky or breaking change needs an approval there.`,
		Example: `  wirefreeze freeze
  wirefreeze freeze --accept 7f3a9c21 --reason "No client has sent it since 4.2"
  wirefreeze freeze --base main    # after a merge conflict, or to redo a branch
  wirefreeze freeze --history      # on adoption`,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if remotely, err := f.remote.chosen(cmd); err != nil {
				return err
			} else if remotely {
				return a.freezeRemotely(cmd.Context(), &f, from, inputs)
			}
			return a.freeze(cmd.Context(), &f, accept, withHistory, inputs)
		},
	}
	f.forSources(cmd)
	f.forReport(cmd)
	f.forFrozen(cmd)
	f.forBase(cmd, "freeze afresh from the contract at the merge base with this git `REF`")
	cmd.Flags().BoolVar(&withHistory, "history", false, "learn retired numbers from the git history of the sources")
	f.remote.forLine(cmd)
	cmd.Flags().Int64Var(&from, "from", 0, "start a new line on the service from this `REVISION` (default: the head of main)")
	cmd.Flags().StringSliceVar(&accept.ids, "accept", nil, "let the finding with this `ID` through, or all of them with \"all\" (repeatable)")
	cmd.Flags().StringVar(&accept.reason, "reason", "", "`TEXT` that says why; it is kept in the frozen file")
	complete(cmd, "accept", acceptAll)
	return cmd
}

func (a *app) freeze(ctx context.Context, f *flags, accept acceptance, withHistory bool, inputs []string) error {
	if accept.reason = strings.TrimSpace(accept.reason); len(accept.ids) > 0 && accept.reason == "" {
		return errors.New(`--accept needs --reason "TEXT": say why no peer is hurt`)
	}
	p, err := a.project(f)
	if err != nil {
		return err
	}
	current, err := p.loadCurrent(ctx, inputs)
	if err != nil {
		return err
	}
	folder, frozen, err := p.freezingPoint(ctx)
	if err != nil {
		return err
	}
	current = load.Beside(current, frozen)
	scope, err := f.scope(frozen, folder.Contract, current)
	if err != nil {
		return err
	}
	var text report.Text
	if withHistory {
		if frozen, text.Advice, err = p.learn(ctx, inputs, frozen, current, scope); err != nil {
			return err
		}
	}

	result := compat.Compare(frozen, current, scope)
	rulings := p.Config.Policy.Forcing(gate.Terms{FailOn: gate.FailOnRisky}).Apply(result.Findings)
	// Starting from a base, what the branch has accepted stands while it still fits.
	accepted, err := accept.applyTo(rulings, folder.Contract.Accepted, compat.NewCover(compat.AcceptedSince(frozen.Accepted, folder.Contract.Accepted)))
	if err != nil {
		return err
	}
	if frozen.Empty() && rulings.Outcome() == gate.Passed {
		rulings = nil // Listing every definition as added would tell nobody anything.
	}
	r := report.Build(rulings, f.witnessLimit())
	if rulings.Outcome() == gate.Failed {
		command := f.freezeLine(inputs)
		if withHistory {
			command = append(command, "--history")
		}
		return a.conclude(f, r, report.Text{
			Advice:  freezeAdvice(command, r.GetFindings()),
			Summary: "Nothing was written: " + unaccepted(rulings) + " not accepted.",
		})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	changed, err := folder.Save(result.Next(accepted), scope)
	if err != nil {
		return err
	}
	switch where := strings.TrimSuffix(folder.Path, "/") + "/"; {
	case frozen.Empty() && !folder.Exists():
		text.Summary = fmt.Sprintf(`Froze %s in %s (%s). Commit that folder, and run "wirefreeze check" in CI.`,
			report.Census(current, scope), where, report.Plural(changed, "file"))
	case changed == 0:
		text.Summary = fmt.Sprintf("Nothing to freeze: %s is up to date.", where)
	case len(rulings) == 0:
		text.Summary = fmt.Sprintf("Froze %s: %s changed in %s.", report.Census(current, scope), report.Plural(changed, "file"), where)
	default:
		text.Summary = fmt.Sprintf("Froze %s: %s changed in %s.", report.CountsText(r.GetCounts()), report.Plural(changed, "file"), where)
	}
	return a.conclude(f, r, text)
}

// freezingPoint returns the folder to write, and the contract to start from.
func (p *project) freezingPoint(ctx context.Context) (*lockfile.Folder, *shape.Contract, error) {
	base, err := p.base(ctx)
	if err != nil {
		return nil, nil, err
	}
	if base != nil {
		folder, err := lockfile.Salvage(p.Config.Frozen)
		return folder, base, err
	}
	folder, err := lockfile.Open(ctx, p.Config.Frozen)
	if err != nil {
		return nil, nil, err
	}
	return folder, folder.Contract, nil
}

// applyTo refuses an ID that fits nothing, unless it was accepted before: the
// same command can then be run again.
func (accept acceptance) applyTo(rulings gate.Rulings, earlier []shape.Acceptance, standing compat.Cover) ([]shape.Acceptance, error) {
	known, chosen := map[string]bool{acceptAll: true}, map[string]bool{}
	for _, r := range rulings {
		known[r.ID] = true
	}
	for _, id := range accept.ids {
		if chosen[id] = true; !known[id] && !slices.ContainsFunc(earlier, func(a shape.Acceptance) bool { return a.ID == id }) {
			return nil, fmt.Errorf("--accept %s: no finding has this ID; an ID changes with its change, so run wirefreeze check for the current ones", id)
		}
	}
	return rulings.Accept(func(f *compat.Finding) (string, bool) {
		if reason, ok := standing.Reason(f); ok {
			return reason, true
		}
		return accept.reason, chosen[acceptAll] || chosen[f.ID]
	}), nil
}

func unaccepted(rulings gate.Rulings) string {
	count := 0
	for _, r := range rulings {
		if r.Fails {
			count++
		}
	}
	if count == 1 {
		return "1 change is"
	}
	return fmt.Sprint(count, " changes are")
}
