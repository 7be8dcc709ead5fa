// Package textfile turns the files that users save into text.
package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MiB is the unit in which size limits are stated.
const MiB = 1 << 20

// ReadBytes returns the content of a regular file of at most limit bytes.
// Anything else is refused unread: a pipe or a device could block for ever.
func ReadBytes(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, Missing(path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > limit:
		return nil, TooLarge(path, limit)
	}
	return os.ReadFile(path)
}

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
func Decode(data []byte) string {
	// BOMOverride passes on what follows a UTF-8 mark unchecked, so the UTF-8
	// decoder comes after it. Decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	return string(text)
}
