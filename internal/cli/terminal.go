package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (a *app) terminal(w io.Writer) report.Terminal {
	return report.Terminal{Color: isTerminal(w) && os.Getenv("NO_COLOR") == "", SourceLine: a.sources.line}
}

// sourceLines reads the lines that diagnostics quote.
type sourceLines struct {
	files map[string][]string
}

func (s *sourceLines) line(pos shape.Pos) (string, bool) {
	extension := filepath.Ext(pos.File)
	if pos.Line < 1 || !source.IsProto(pos.File) && extension != lockfile.Extension && extension != ".yaml" {
		return "", false
	}
	if _, read := s.files[pos.File]; !read {
		if s.files == nil {
			s.files = map[string][]string{}
		}
		s.files[pos.File] = nil
		if text, err := textfile.Read(pos.File, parse.MaxFileSize); err == nil {
			s.files[pos.File] = strings.Split(text, "\n")
		}
	}
	if lines := s.files[pos.File]; int(pos.Line) <= len(lines) {
		return lines[pos.Line-1], true
	}
	return "", false
}

// progress keeps one line up to date on a terminal, once work has taken long
// enough for somebody to wonder.
type progress struct {
	out io.Writer
	// format takes how many are done, and of how many.
	format string
	mu     sync.Mutex
	next   time.Time
	shown  bool
}

func newProgress(out io.Writer, format string) *progress {
	if !isTerminal(out) {
		out = io.Discard
	}
	return &progress{out: out, format: format, next: time.Now().Add(400 * time.Millisecond)}
}

func (p *progress) update(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.After(p.next) {
		p.next, p.shown = now.Add(100*time.Millisecond), true
		_, _ = fmt.Fprintf(p.out, "\r\x1b[K"+p.format, done, total)
	}
}

func (p *progress) clear() {
	if p.shown {
		_, _ = io.WriteString(p.out, "\r\x1b[K")
	}
}
