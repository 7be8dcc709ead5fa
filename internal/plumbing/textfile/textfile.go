// Package textfile turns the files that users save into text.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MiB is the unit in which size limits are stated.
const MiB = 1 << 20

// ReadBytes returns the content of a regular file of at most limit bytes.
// Anything else is refused unread: a pipe or a device could block for ever.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Missing(path)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > limit:
		return nil, TooLarge(path, limit)
	}
	data := newBuffer(int(info.Size()))
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// buffers has the memory that Recycle was given.
var buffers sync.Pool

func newBuffer(size int) []byte {
	var data []byte
	if spare, ok := buffers.Get().(*[]byte); ok {
		data = *spare
	}
	return slices.Grow(data[:0], size)[:size]
}

// Recycle lets a later ReadBytes use the memory of data, which the caller must
// not touch again. Fresh memory costs more than the reading does.
func Recycle(data []byte) { buffers.Put(&data) }

// Missing is the error for a path that leads nowhere. It wraps fs.ErrNotExist.
type Missing string

func (m Missing) Error() string { return string(m) + ": no such file or folder" }
func (m Missing) Unwrap() error { return fs.ErrNotExist }

// ErrTooLarge is what TooLarge wraps.
var ErrTooLarge = errors.New("larger than the limit")

// TooLarge returns the error for a file past its limit.
func TooLarge(path string, limit int64) error {
	return fmt.Errorf("%s: %w of %d MiB for this kind of file", path, ErrTooLarge, limit/MiB)
}

// Read is ReadBytes followed by Decode.
func Read(path string, limit int64) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	return Decode(data), nil
}

// Decode honours and drops a byte order mark, and replaces bytes that are not
// UTF-8, such as Latin-1 in a comment, with U+FFFD.
func Decode(data []byte) string { return strings.ToValidUTF8(DecodeVerbatim(data), "\uFFFD") }

// DecodeVerbatim is Decode, except that it keeps the bytes that are not UTF-8.
func DecodeVerbatim(data []byte) string {
	if len(data) > 0 && data[0] < utf8.RuneSelf {
		return string(data) // No byte order mark starts with ASCII.
	}
	// This cannot fail: the decoder replaces what it cannot read.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text
}
