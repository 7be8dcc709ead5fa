package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// reportFile is one --report.
type reportFile struct {
	format format
	path   string
}

// addReportFile reads one FORMAT=FILE.
func (o *output) addReportFile(value string) error {
	name, path, _ := strings.Cut(value, "=")
	switch path {
	case "":
		return errors.New("name a format and a file, as in junit=report.xml")
	case "-":
		return errors.New("name a file; --format chooses what goes to standard output")
	}
	chosen, err := parseFormat(name)
	if err != nil {
		return err
	}
	o.reportFiles = append(o.reportFiles, reportFile{format: chosen, path: path})
	return nil
}

// probeReportFiles fails if a report could not be written. It runs before the
// command, so that a freeze has not yet changed anything.
func (o *output) probeReportFiles() error {
	taken := map[string]bool{}
	for _, file := range o.reportFiles {
		path := realPath(file.path)
		if taken[path] {
			return file.wrapError(errors.New("another --report names this file"))
		}
		taken[path] = true
		if err := file.probe(); err != nil {
			return file.wrapError(err)
		}
	}
	return nil
}

// writeReportFiles tries every file, and returns an error for each that failed.
func (o *output) writeReportFiles(ci report.CI, r *api.Report) []error {
	var errs []error
	for _, file := range o.reportFiles {
		if err := file.write(ci, r); err != nil {
			errs = append(errs, file.wrapError(err))
		}
	}
	return errs
}

// wrapError names the flag that an error belongs to.
func (f reportFile) wrapError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // The flag already shows the path.
	}
	return fmt.Errorf("--report %s=%s: %w", f.format.name, f.path, err)
}

// probe checks that the file can be opened for writing, and leaves the disk as it was.
func (f reportFile) probe() error {
	info, err := os.Stat(f.path)
	isNew := errors.Is(err, fs.ErrNotExist)
	isSpecial := err == nil && !info.Mode().IsRegular() && !info.IsDir()
	if isSpecial {
		return nil // Opening and closing a named pipe would end its reader.
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	closeErr := file.Close()
	if isNew {
		// If the path is a symbolic link, remove the new file and keep the link.
		return os.Remove(realPath(f.path))
	}
	return closeErr
}

// write replaces the file's content, or adds to it if it is the step summary.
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
	_, writeErr := text.WriteTo(file)
	closeErr := file.Close()
	return cmp.Or(writeErr, closeErr)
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
