package git

import (
	"context"
	"io/fs"
	"strings"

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
		// Git gives each path once and clean, so Add has nothing to refuse.
		_ = snapshot.Add(strings.ToValidUTF8(name, "\uFFFD"), kind, read)
	}
	return snapshot, nil
}
