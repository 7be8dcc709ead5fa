package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"unsafe"

	"github.com/wirefreeze/wirefreeze/internal/parse"
)

// key is the digest of a source file's content.
type key = [sha256.Size]byte

// entry is one file in a pack: a checksum of all that follows it, a key, the
// length of the facts, and the facts.
type entry []byte

const (
	keyStart    = crc32.Size
	lengthStart = keyStart + sha256.Size
	headerSize  = lengthStart + 4
)

func newEntry(content key, file *parse.File) entry {
	facts := file.Encode()
	e := make(entry, headerSize+len(facts))
	copy(e[keyStart:], content[:])
	binary.LittleEndian.PutUint32(e[lengthStart:], uint32(len(facts)))
	copy(e[headerSize:], facts)
	binary.LittleEndian.PutUint32(e, e.checksum())
	return e
}

// firstEntry returns the entry that data starts with, or nil if it is cut short.
func firstEntry(data []byte) entry {
	if len(data) < headerSize {
		return nil
	}
	end := headerSize + int64(binary.LittleEndian.Uint32(data[lengthStart:]))
	if end > int64(len(data)) {
		return nil
	}
	return data[:end]
}

func (e entry) key() key { return key(e[keyStart:lengthStart]) }

func (e entry) checksum() uint32 { return crc32.ChecksumIEEE(e[keyStart:]) }

// decode reports false for a damaged entry. The file's strings point into e,
// which must never change afterwards.
func (e entry) decode(name string) (*parse.File, bool) {
	if e.checksum() != binary.LittleEndian.Uint32(e) {
		return nil, false
	}
	facts := e[headerSize:]
	return parse.Decode(name, unsafe.String(unsafe.SliceData(facts), len(facts)))
}
