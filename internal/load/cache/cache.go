// Package cache keeps on disk what each .proto file reduces to.
//
// An entry is keyed by the file's content, has a checksum, and lies in a pack
// that only the very same build of the program opens. So whatever happens to
// the cache, it gives the parser's result or none, and its failures are not
// reported: they only cost time.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

const (
	// MaxSize bounds all packs together. The least recently used go first.
	MaxSize = 256 * textfile.MiB
	// slack is how much a pack may hold beyond twice what a run has used.
	slack  = 4 * textfile.MiB
	suffix = ".wirefreeze-pack"
)

// An entry is a checksum of all that follows it, a key, a length and the facts.
const (
	keyStart    = crc32.Size
	lengthStart = keyStart + sha256.Size
	headerSize  = lengthStart + 4
)

type key = [sha256.Size]byte

// Pack is the entries of one project, in one file: reading thousands of small
// files would take longer than the rest of a warm check.
type Pack struct {
	path    string
	maxSize int
	read    func()
	// stored is never changed once it is read. Decoded files point into it.
	stored map[key][]byte

	mu      sync.Mutex
	size    int
	damaged bool
	used    map[key][]byte
	added   []byte
}

// Open returns the pack of a project, in a folder that need not exist. It reads
// nothing until it is used, and is nil if the program cannot identify itself.
func Open(dir, project string, maxSize int) *Pack {
	build, err := buildIdentity()
	if err != nil {
		return nil
	}
	name := sha256.Sum256(append(build, project...))
	p := &Pack{path: filepath.Join(dir, fmt.Sprintf("%x%s", name[:16], suffix)), maxSize: maxSize, stored: map[key][]byte{}, used: map[key][]byte{}}
	p.read = sync.OnceFunc(p.load)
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
	for p.size = len(data); len(data) >= headerSize; {
		end := headerSize + int64(binary.LittleEndian.Uint32(data[lengthStart:]))
		if end > int64(len(data)) {
			break
		}
		p.stored[key(data[keyStart:lengthStart])], data = data[:end], data[end:]
	}
	p.damaged = err != nil || len(data) > 0
}

func checksum(entry []byte) uint32 { return crc32.ChecksumIEEE(entry[keyStart:]) }

// Reduce returns a file's facts from the pack, or else from reduce. It may be
// called from several goroutines at once.
func (p *Pack) Reduce(name string, data []byte, reduce func(string, []byte) (*parse.File, error)) (*parse.File, error) {
	p.read()
	content := sha256.Sum256(data)
	entry, found := p.stored[content]
	if found && checksum(entry) == binary.LittleEndian.Uint32(entry) {
		facts := entry[headerSize:]
		if file, ok := parse.Decode(name, unsafe.String(unsafe.SliceData(facts), len(facts))); ok {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.used[content] = entry
			return file, nil
		}
	}
	file, err := reduce(name, data)
	if err != nil {
		return nil, err
	}
	facts := file.Encode()
	entry = slices.Concat(make([]byte, keyStart), content[:], binary.LittleEndian.AppendUint32(nil, uint32(len(facts))), facts)
	binary.LittleEndian.PutUint32(entry, checksum(entry))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.damaged = p.damaged || found; p.used[content] == nil && !p.damaged {
		p.added = append(p.added, entry...)
	}
	p.used[content] = entry
	return file, nil
}

// Save appends the new entries. It writes the pack anew, with only the entries
// in use, if it was damaged or has grown too large. Call it once, at the end.
func (p *Pack) Save() {
	needed := 0
	for _, entry := range p.used {
		needed += len(entry)
	}
	switch size := p.size + len(p.added); {
	case needed == 0 || needed > p.maxSize:
		return
	case p.damaged || len(p.added) > 0 && size > min(2*needed+slack, p.maxSize):
		p.rewrite(needed)
	case len(p.added) > 0:
		if file, err := os.OpenFile(p.path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = file.Write(p.added)
			_ = file.Close()
		}
	default:
		_ = os.Chtimes(p.path, time.Time{}, time.Now())
		return
	}
	p.evict()
}

func (p *Pack) rewrite(size int) {
	data := make([]byte, 0, size)
	for _, entry := range p.used {
		data = append(data, entry...)
	}
	_ = os.MkdirAll(filepath.Dir(p.path), 0o700)
	file, err := os.CreateTemp(filepath.Dir(p.path), "new-*"+suffix)
	if err != nil {
		return
	}
	_, err = file.Write(data)
	if file.Close() != nil || err != nil || os.Rename(file.Name(), p.path) != nil {
		_ = os.Remove(file.Name())
	}
}

// evict touches only packs: the folder may be one that the user also keeps
// other things in.
func (p *Pack) evict() {
	dir := filepath.Dir(p.path)
	entries, _ := os.ReadDir(dir)
	var packs []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), suffix) {
			packs = append(packs, info)
		}
	}
	slices.SortFunc(packs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	const mostPacks = 500
	total := int64(0)
	for i, pack := range packs {
		if total += pack.Size(); total > int64(p.maxSize) || i >= mostPacks {
			_ = os.Remove(filepath.Join(dir, pack.Name()))
		}
	}
}
