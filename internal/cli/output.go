package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/wirefreeze/wirefreeze/internal/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/page"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// output holds the flags that say how a report is written.
type output struct {
	format format
}

type format string

const (
	formatText format = "text"
	formatJSON format = "json"
	formatHTML format = "html"
)

var formats = []string{string(formatText), string(formatJSON), string(formatHTML)}

func (f *flags) forReport(cmd *cobra.Command) {
	f.forEncodings(cmd)
	f.format = formatText
	cmd.Flags().Var(parsedFlag{"NAME", func(name string) error {
		if f.format = format(name); !slices.Contains(formats, name) {
			return fmt.Errorf("choose from %s", strings.Join(formats, ", "))
		}
		return nil
	}}, "format", "output format: "+strings.Join(formats, ", ")+" (default text)")
	complete(cmd, "format", formats...)
}

// witnessLimit is how many findings the chosen format shows witnesses for.
func (f *flags) witnessLimit() int {
	if f.format == formatText {
		return report.DetailedFindings
	}
	return report.MaxWitnessed
}

// conclude prints a report in the chosen format, and sets the exit code by it.
func (a *app) conclude(flags *flags, r *api.Report, text report.Text) error {
	switch r.GetOutcome() {
	case api.Outcome_OUTCOME_PASSED:
		a.exitCode = exitPassed
	case api.Outcome_OUTCOME_UNFROZEN:
		a.exitCode = exitUnfrozen
	default:
		a.exitCode = exitFailed
	}
	if flags.format == formatJSON {
		return report.WriteJSON(a.stdout, r)
	}
	if flags.format == formatHTML {
		return page.WriteReport(a.stdout, r)
	}
	text.Terminal = a.terminal(a.stdout)
	return text.Write(a.stdout, r)
}
