// Package watch waits for a change to the files that a run has looked at. It
// polls, which works alike on every system and file system, and has no limit on
// the number of folders.
package watch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Files is the state in which a run saw each file and folder.
type Files struct {
	mu   sync.Mutex
	seen map[string]state
}

type state struct {
	stamp
	// listing is for a folder: those of its entries that can matter.
	listing string
}

// stamp is zero for a file that does not exist or cannot be reached. The run
// reports why; here it only matters when that changes.
type stamp struct {
	size, modified int64
	mode           os.FileMode
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func listingOf(dir string) string {
	entries, _ := os.ReadDir(dir) // The run reports the error, and the listing changes once that is mended.
	var names []string
	for _, entry := range entries {
		if canMatter(entry) {
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "/")
}

var watchedExtensions = []string{".proto", ".wire", ".yaml"}

// canMatter leaves out editors' scratch files and the run's own reports.
func canMatter(entry os.DirEntry) bool {
	if strings.HasPrefix(entry.Name(), ".") {
		return false
	}
	extension := strings.ToLower(filepath.Ext(entry.Name()))
	return !entry.Type().IsRegular() || slices.Contains(watchedExtensions, extension)
}

// Note records a path. Call it before reading, so that no change falls between
// the two. It may be called from several goroutines at once.
func (f *Files) Note(path string) {
	s := state{stamp: stampOf(path)}
	if s.mode.IsDir() {
		s.listing = listingOf(path)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen == nil {
		f.seen = map[string]state{}
	}
	if _, noted := f.seen[path]; !noted {
		f.seen[path] = s
	}
}

func (f *Files) changed() bool {
	for path, was := range f.seen {
		now := stampOf(path)
		if now == was.stamp {
			continue
		}
		if !now.mode.IsDir() || !was.mode.IsDir() || listingOf(path) != was.listing {
			return true
		}
		f.seen[path] = state{now, was.listing}
	}
	return false
}

// Wait returns once something has changed, or with the context's error. It
// spends at most a tenth of a processor on looking.
func (f *Files) Wait(ctx context.Context) error {
	const interval = 150 * time.Millisecond
	const settle = 30 * time.Millisecond
	for {
		start := time.Now()
		changed := f.changed()
		pause := max(interval, 10*time.Since(start))
		if changed {
			pause = settle // An editor may save in several steps.
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if changed {
			return nil
		}
	}
}
