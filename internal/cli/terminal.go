package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Escape sequences for a terminal.
const (
	clearLine   = "\r\x1b[K"
	clearScreen = "\x1b[H\x1b[2J"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// terminal says how text for a writer is to be decorated.
func (a *app) terminal(w io.Writer) report.Terminal {
	color := isTerminal(w) && os.Getenv("NO_COLOR") == ""
	return report.Terminal{Color: color, SourceLine: a.sources.line}
}

// sourceLines reads the lines that diagnostics quote. It reads each file once.
type sourceLines struct {
	files map[string][]string
}

func (s *sourceLines) line(pos shape.Pos) (string, bool) {
	if pos.Line < 1 || !isQuotable(pos.File) {
		return "", false
	}
	lines := s.linesOf(pos.File)
	if int(pos.Line) > len(lines) {
		return "", false
	}
	return lines[pos.Line-1], true
}

// isQuotable reports whether a file is a source, a frozen file or settings.
func isQuotable(file string) bool {
	extension := filepath.Ext(file)
	return source.IsProto(file) || extension == lockfile.Extension || extension == ".yaml"
}

// linesOf returns nil for a file that cannot be read. Its diagnostics then go
// without a quotation.
func (s *sourceLines) linesOf(file string) []string {
	lines, known := s.files[file]
	if known {
		return lines
	}
	if text, err := textfile.Read(file, parse.MaxFileSize); err == nil {
		lines = strings.Split(text, "\n")
	}
	if s.files == nil {
		s.files = map[string][]string{}
	}
	s.files[file] = lines
	return lines
}
