package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

// output holds the flags that say how a report is written.
type output struct {
	format  format
	reports []reportFile
}

type format struct {
	name  string
	write func(report.CI, io.Writer, *api.Report) error
	// witnesses is how many findings it shows witnesses for.
	witnesses int
	// showsClosing is set if a reader sees in it the notes, and where the service keeps the report.
	showsClosing bool
}

// formats starts with the default.
var formats = []format{
	{"text", report.CI.Write, report.DetailedFindings, true},
	{"json", func(_ report.CI, w io.Writer, r *api.Report) error { return report.WriteJSON(w, r) }, report.MaxWitnessed, false},
	{"html", func(_ report.CI, w io.Writer, r *api.Report) error { return html.WriteReport(w, r) }, report.MaxWitnessed, false},
	{"github", report.CI.WriteGitHub, report.DetailedFindings, true},
	{"gitlab", report.CI.WriteGitLab, 0, false},
	{"junit", report.CI.WriteJUnit, report.MaxWitnessed, false},
	{"sarif", report.CI.WriteSARIF, report.MaxWitnessed, false},
	{"markdown", report.CI.WriteMarkdown, report.DetailedFindings, true},
}

func formatNames(suffix string) (names []string) {
	for _, f := range formats {
		names = append(names, f.name+suffix)
	}
	return names
}

func parseFormat(name string) (format, error) {
	if i := slices.Index(formatNames(""), name); i >= 0 {
		return formats[i], nil
	}
	return format{}, fmt.Errorf("choose from %s", strings.Join(formatNames(""), ", "))
}

func (f *flags) forReport(cmd *cobra.Command) {
	f.forEncodings(cmd)
	f.forOutput(cmd)
}

func (f *flags) forOutput(cmd *cobra.Command) {
	f.format = formats[0]
	cmd.Flags().Var(parsedFlag{"NAME", func(name string) (err error) {
		f.format, err = parseFormat(name)
		return err
	}}, "format", "output format: "+strings.Join(formatNames(""), ", ")+" (default text)")
	complete(cmd, "format", formatNames("")...)

	cmd.Flags().Var(parsedFlag{"FORMAT=FILE", f.addReport}, "report", "also write the report to a file, in any format (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("report", // See complete.
		cobra.FixedCompletions(formatNames("="), cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.tryReports() }
}

func (o *output) addReport(value string) error {
	name, path, _ := strings.Cut(value, "=")
	chosen, err := parseFormat(name)
	switch path {
	case "":
		return errors.New("name a format and a file, as in junit=report.xml")
	case "-":
		return errors.New("name a file; --format chooses what goes to standard output")
	}
	o.reports = append(o.reports, reportFile{chosen, path})
	return err
}

// tryReports finds a file that cannot be written before a freeze has changed anything.
func (o *output) tryReports() error {
	taken := map[string]bool{}
	for _, file := range o.reports {
		identity := source.Disk("").Identity(file.path)
		if taken[identity] {
			return file.fault(errors.New("another --report names this file"))
		}
		taken[identity] = true
		if err := file.try(); err != nil {
			return file.fault(err)
		}
	}
	return nil
}

// witnessLimit is how many findings any chosen format shows witnesses for.
func (o *output) witnessLimit() int {
	limit := o.format.witnesses
	for _, file := range o.reports {
		limit = max(limit, file.format.witnesses)
	}
	return limit
}

// conclude writes a report in the chosen formats, and sets the exit code by it.
func (a *app) conclude(flags *flags, r *api.Report, text report.Text) error {
	switch r.GetOutcome() {
	case api.Outcome_OUTCOME_PASSED:
		a.exitCode = exitPassed
	case api.Outcome_OUTCOME_UNFROZEN:
		a.exitCode = exitUnfrozen
	default:
		a.exitCode = exitFailed
	}
	ci := report.CI{Text: text, Version: version(), Locate: repositoryPaths()}
	ci.Terminal = a.terminal(io.Discard)
	// Files come first, since a closed pipe on standard output ends the process.
	var errs []error
	for _, file := range flags.reports {
		if err := file.write(ci, r); err != nil {
			errs = append(errs, file.fault(err))
		}
	}
	if !flags.format.showsClosing {
		for _, line := range report.NoteLines(r) {
			_, _ = fmt.Fprintln(a.stderr, report.Printable(line))
		}
		if text.Link != "" {
			_, _ = fmt.Fprintln(a.stderr, "Report:", report.Printable(text.Link))
		}
	}
	ci.Terminal = a.terminal(a.stdout)
	return errors.Join(append(errs, flags.format.write(ci, a.stdout, r))...)
}

// reportFile is one --report.
type reportFile struct {
	format format
	path   string
}

func (f reportFile) fault(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("--report %s=%s: %w", f.format.name, f.path, err)
}

// try leaves the disk as it was.
func (f reportFile) try() error {
	info, err := os.Stat(f.path)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // Closing a named pipe would end its reader.
	}
	file, openErr := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if openErr != nil {
		return openErr
	}
	if closeErr := file.Close(); !errors.Is(err, fs.ErrNotExist) {
		return closeErr
	}
	return os.Remove(source.Disk("").Identity(f.path)) // The new file, and not a link that led to it.
}

func (f reportFile) write(ci report.CI, r *api.Report) error {
	var text bytes.Buffer
	mode := os.O_TRUNC
	if f.isStepSummary() {
		mode = os.O_APPEND
		text.WriteString("\n")
	}
	if err := f.format.write(ci, &text, r); err != nil {
		return err
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = text.WriteTo(file)
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}

// isStepSummary reports whether the file is the one that all commands of a step
// in GitHub Actions add to.
func (f reportFile) isStepSummary() bool {
	summary, err := os.Stat(os.Getenv("GITHUB_STEP_SUMMARY"))
	if err != nil {
		return false
	}
	info, err := os.Stat(f.path)
	return err == nil && os.SameFile(summary, info)
}

// repositoryPaths returns a report.CI.Locate. It follows links, since a CI
// system shows nothing on one.
func repositoryPaths() func(string) (string, bool) {
	var root string
	paths := map[string]string{}
	return func(name string) (string, bool) {
		if root == "" {
			root = repositoryRoot()
		}
		if _, known := paths[name]; !known {
			paths[name] = ""
			if info, err := os.Stat(name); err == nil && !info.IsDir() {
				paths[name] = pathWithin(root, name)
			}
		}
		return paths[name], paths[name] != ""
	}
}

// repositoryRoot falls back on the CI system's folder, for a checkout without
// git, and then on the working folder.
func repositoryRoot() string {
	here := source.Disk("").Identity(".")
	if top, ok := source.Disk("").RepositoryRoot(); ok {
		return top
	}
	for _, variable := range []string{"GITHUB_WORKSPACE", "CI_PROJECT_DIR"} {
		if dir := os.Getenv(variable); dir != "" && pathWithin(dir, here) != "" {
			return dir
		}
	}
	return here
}

// pathWithin returns "" for a name outside dir.
func pathWithin(dir, name string) string {
	path, err := filepath.Rel(source.Disk("").Identity(dir), source.Disk("").Identity(name))
	if err != nil || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}
