package git

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// Snapshot returns the files of a commit, seen from the repository's folder.
// They are read when they are asked for, until the repository is closed.
// Submodules are left out.
func (r *Repository) Snapshot(ctx context.Context, commit string) (*source.Snapshot, error) {
	listing, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	snapshot := source.NewSnapshot()
	snapshot.Dir = r.prefix
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		mode, object, isBlob := strings.Cut(about, " blob ")
		if !isBlob {
			continue
		}
		var kind fs.FileMode
		if mode == "120000" {
			kind = fs.ModeSymlink
		}
		read := func(limit int64) ([]byte, error) { return r.blobs.read(object, limit) }
		if err := snapshot.Add(validName(name), kind, read); err != nil {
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
