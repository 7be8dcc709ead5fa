package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Save appends the new entries. It writes the pack anew, with only the entries
// in use, if it was damaged or has grown too large. Call it once, at the end.
func (p *Pack) Save() {
	needed := 0
	for _, e := range p.used {
		needed += len(e)
	}
	if needed == 0 || needed > p.maxSize {
		return
	}
	if !p.damaged && len(p.added) == 0 {
		_ = os.Chtimes(p.path, time.Time{}, time.Now()) // Eviction goes by this time.
		return
	}
	tooLarge := p.size+len(p.added) > min(2*needed+slack, p.maxSize)
	if p.damaged || tooLarge {
		p.rewrite(needed)
	} else {
		p.appendAdded()
	}
	p.evict()
}

func (p *Pack) appendAdded() {
	file, err := os.OpenFile(p.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	_, _ = file.Write(p.added)
	_ = file.Close()
}

// rewrite replaces the pack in one step, so that another run never reads half of it.
func (p *Pack) rewrite(size int) {
	data := make([]byte, 0, size)
	for _, e := range p.used {
		data = append(data, e...)
	}
	_ = os.MkdirAll(filepath.Dir(p.path), 0o700)
	file, err := os.CreateTemp(filepath.Dir(p.path), "new-*"+suffix)
	if err != nil {
		return
	}
	_, writeErr := file.Write(data)
	closeErr := file.Close()
	if writeErr != nil || closeErr != nil || os.Rename(file.Name(), p.path) != nil {
		_ = os.Remove(file.Name())
	}
}

// evict removes the least recently used packs that are past the limits. It
// touches nothing else: the user may keep other things in the folder.
func (p *Pack) evict() {
	dir := filepath.Dir(p.path)
	files, _ := os.ReadDir(dir)
	var packs []fs.FileInfo
	for _, file := range files {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), suffix) {
			packs = append(packs, info)
		}
	}
	slices.SortFunc(packs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	total := int64(0)
	for i, pack := range packs {
		total += pack.Size()
		if total > int64(p.maxSize) || i >= maxPacks {
			_ = os.Remove(filepath.Join(dir, pack.Name()))
		}
	}
}
