package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// progressDelay keeps quick runs quiet.
	progressDelay    = 400 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// progress keeps one line up to date on a terminal. Elsewhere it prints nothing.
type progress struct {
	out io.Writer
	// format takes two numbers: how many are done, and the total.
	format string

	mu       sync.Mutex
	nextDraw time.Time
	shown    bool
}

func newProgress(out io.Writer, format string) *progress {
	if !isTerminal(out) {
		out = io.Discard
	}
	return &progress{out: out, format: format, nextDraw: time.Now().Add(progressDelay)}
}

// update is safe to call from several goroutines.
func (p *progress) update(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if !now.After(p.nextDraw) {
		return
	}
	p.nextDraw = now.Add(progressInterval)
	p.shown = true
	_, _ = fmt.Fprintf(p.out, clearLine+p.format, done, total)
}

// clear removes the line. It must follow the last update.
func (p *progress) clear() {
	if p.shown {
		_, _ = io.WriteString(p.out, clearLine)
	}
}
