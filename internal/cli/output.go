package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

// output holds the flags that say how a report is written.
type output struct {
	format      format
	reportFiles []reportFile
}

// format is one way to write a report.
type format struct {
	name  string
	write func(report.CI, io.Writer, *api.Report) error
	// witnesses is how many findings it shows witnesses for.
	witnesses int
	// showsClosing is set if a reader sees the notes and the report's link in it.
	showsClosing bool
}

// formats lists every format. The first is the default.
var formats = []format{
	{name: "text", write: report.CI.Write, witnesses: report.DetailedFindings, showsClosing: true},
	{name: "json", write: writeJSON, witnesses: report.MaxWitnessed},
	{name: "html", write: writeHTML, witnesses: report.MaxWitnessed},
	{name: "github", write: report.CI.WriteGitHub, witnesses: report.DetailedFindings, showsClosing: true},
	{name: "gitlab", write: report.CI.WriteGitLab},
	{name: "junit", write: report.CI.WriteJUnit, witnesses: report.MaxWitnessed},
	{name: "sarif", write: report.CI.WriteSARIF, witnesses: report.MaxWitnessed},
	{name: "markdown", write: report.CI.WriteMarkdown, witnesses: report.DetailedFindings, showsClosing: true},
}

func writeJSON(_ report.CI, w io.Writer, r *api.Report) error { return report.WriteJSON(w, r) }

func writeHTML(_ report.CI, w io.Writer, r *api.Report) error { return html.WriteReport(w, r) }

func formatNames() []string {
	return mapSlice(formats, func(f format) string { return f.name })
}

func parseFormat(name string) (format, error) {
	return choose(name, formatNames(), formats)
}

// forOutput adds --format and --report to a command.
func (o *output) forOutput(cmd *cobra.Command) {
	o.format = formats[0]
	setFormat := func(name string) (err error) {
		o.format, err = parseFormat(name)
		return err
	}
	usage := "output format: " + strings.Join(formatNames(), ", ") + " (default text)"
	cmd.Flags().Var(parsedFlag{placeholder: "NAME", set: setFormat}, "format", usage)
	complete(cmd, "format", formatNames()...)

	cmd.Flags().Var(parsedFlag{placeholder: "FORMAT=FILE", set: o.addReportFile}, "report",
		"also write the report to a file, in any format (repeatable)")
	completePrefix(cmd, "report", mapSlice(formats, func(f format) string { return f.name + "=" })...)
	cmd.PreRunE = func(*cobra.Command, []string) error { return o.probeReportFiles() }
}

// witnessLimit is how many findings any chosen format shows witnesses for.
func (o *output) witnessLimit() int {
	limit := o.format.witnesses
	for _, file := range o.reportFiles {
		limit = max(limit, file.format.witnesses)
	}
	return limit
}
