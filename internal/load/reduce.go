package load

import (
	"crypto/sha256"

	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/memo"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// Reducer turns the bytes of one .proto file into its facts, and does not keep
// the bytes. It is called from several goroutines at once.
type Reducer func(name string, data []byte) (*parse.File, error)

// ReduceFile is the Reducer that parses.
func ReduceFile(name string, data []byte) (*parse.File, error) {
	return parse.Text(name, textfile.DecodeVerbatim(data))
}

// Remembering returns a Reducer that keeps in memory what another returned, for
// up to capacity bytes of source.
func Remembering(reduce Reducer, capacity int) Reducer {
	type key struct {
		name    string
		content [sha256.Size]byte
	}
	files := memo.New[key, *parse.File](capacity)
	return func(name string, data []byte) (*parse.File, error) {
		return files.Get(key{name, sha256.Sum256(data)}, func() (*parse.File, int, error) {
			file, err := reduce(name, data)
			return file, len(name) + len(data), err
		})
	}
}
