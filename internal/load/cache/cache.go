// Package cache keeps on disk what each .proto file reduces to.
//
// An entry is keyed by the file's content, has a checksum, and lies in a pack
// that only the very same build of the program opens. So whatever happens to
// the cache, it gives the parser's result or none, and its failures are not
// reported: they only cost time.
package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

const (
	// MaxSize bounds all packs together. The least recently used go first.
	MaxSize = 256 * textfile.MiB
	// maxPacks bounds their number.
	maxPacks = 500
	// slack is how much a pack may hold beyond twice what a run has used.
	slack  = 4 * textfile.MiB
	suffix = ".wirefreeze-pack"
)

// Pack is the entries of one project, in one file: reading thousands of small
// files would take longer than the rest of a warm check.
type Pack struct {
	path    string
	maxSize int
	// loadOnce fills stored and size, and may set damaged.
	loadOnce func()
	// stored is never changed once it is read. Decoded files point into it.
	stored map[key]entry
	// size is that of the pack's file when it was read.
	size int

	mu sync.Mutex
	// damaged is set if the file cannot simply be appended to, which includes a missing one.
	damaged bool
	// used has the entries that this run has asked for, and added those that are new, in a row.
	used  map[key]entry
	added []byte
}

// Open returns the pack of a project, in a folder that need not exist. It reads
// nothing until it is used, and is nil if the program cannot identify itself.
func Open(dir, project string, maxSize int) *Pack {
	build, err := buildIdentity()
	if err != nil {
		return nil
	}
	name := sha256.Sum256(append(build, project...))
	p := &Pack{
		path:    filepath.Join(dir, fmt.Sprintf("%x%s", name[:16], suffix)),
		maxSize: maxSize,
		stored:  map[key]entry{},
		used:    map[key]entry{},
	}
	p.loadOnce = sync.OnceFunc(p.load)
	return p
}

// buildIdentity tells builds apart that have the same version, as all from a
// clone do. The linker puts a hash of the whole program in its first pages.
func buildIdentity() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, 64<<10)
	_, err = io.ReadFull(file, start)
	return start, err
}

func (p *Pack) load() {
	data, err := textfile.ReadBytes(p.path, int64(p.maxSize))
	p.size = len(data)
	for e := firstEntry(data); e != nil; e = firstEntry(data) {
		p.stored[e.key()] = e
		data = data[len(e):]
	}
	p.damaged = err != nil || len(data) > 0
}

// Reduce returns a file's facts from the pack, or else from reduce. It may be
// called from several goroutines at once.
func (p *Pack) Reduce(name string, data []byte, reduce func(string, []byte) (*parse.File, error)) (*parse.File, error) {
	p.loadOnce()
	content := sha256.Sum256(data)
	stored, found := p.stored[content]
	if found {
		if file, ok := stored.decode(name); ok {
			p.keep(stored)
			return file, nil
		}
	}
	file, err := reduce(name, data)
	if err != nil {
		return nil, err
	}
	p.add(newEntry(content, file), found)
	return file, nil
}

// keep notes that a stored entry is still in use.
func (p *Pack) keep(e entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used[e.key()] = e
}

// add notes a new entry, which may replace a stored one that was damaged.
func (p *Pack) add(e entry, replacesDamaged bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if replacesDamaged {
		p.damaged = true
	}
	// A damaged pack is written anew from used, so it needs no list of additions.
	if !p.damaged && p.used[e.key()] == nil {
		p.added = append(p.added, e...)
	}
	p.used[e.key()] = e
}
