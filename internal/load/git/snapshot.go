package git

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// Snapshot returns the files of a commit, seen from the repository's folder.
// They are read when they are asked for, until the repository is closed.
//
// Each submodule is there at the commit that is recorded for it. If that is not at
// hand, looking into its folder fails with source.ErrMissingSubmodule.
func (r *Repository) Snapshot(ctx context.Context, commit string) (*source.Snapshot, error) {
	snapshot, err := r.objects.snapshot(ctx, commit, "", r.submodules)
	if err != nil {
		return nil, err
	}
	snapshot.Dir = r.prefix
	return snapshot, nil
}

// The modes that git gives to entries that are no files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// store is a git that can read a certain set of objects.
type store struct {
	runner
	blobs *blobReader
}

func newStore(ctx context.Context, git runner) *store {
	return &store{runner: git, blobs: newBlobReader(ctx, git)}
}

// snapshot lists a commit whose files belong at a path from the top of the outermost repository.
func (s *store) snapshot(ctx context.Context, commit, at string, inner *submodules) (*source.Snapshot, error) {
	listing, err := s.run(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	snapshot := source.NewSnapshot()
	for entry := range strings.SplitSeq(listing, "\x00") {
		if entry == "" {
			continue
		}
		// An entry is MODE TYPE OBJECT, a tab, and the path.
		about, name, _ := strings.Cut(entry, "\t")
		mode, typeAndObject, _ := strings.Cut(about, " ")
		_, object, _ := strings.Cut(typeAndObject, " ")
		read := func(limit int64) ([]byte, error) { return s.blobs.read(object, limit) }
		switch mode {
		case submoduleMode:
			open := func() (*source.Snapshot, error) { return inner.open(ctx, path.Join(at, name), object) }
			err = snapshot.AddSubmodule(validName(name), open)
		case linkMode:
			err = snapshot.Add(validName(name), fs.ModeSymlink, read)
		default:
			err = snapshot.Add(validName(name), 0, read)
		}
		if err != nil {
			return nil, &Error{message: fmt.Sprintf("the commit %.8s is damaged: %q: %v", commit, name, err)}
		}
	}
	return snapshot, nil
}

// validName spells out the bytes that are not UTF-8, so that names which differ
// only in those stay apart.
func validName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var valid strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		valid.WriteRune(r)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, "%02X", name[0])
		}
		name = name[size:]
	}
	return valid.String()
}
