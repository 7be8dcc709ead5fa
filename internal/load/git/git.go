// Package git reads revisions of a repository without checking them out, and
// asks what a work tree ignores. No other package runs git.
package git

import (
	"context"
	"strings"
)

// Repository is a repository, seen from a folder in its work tree.
type Repository struct {
	runner
	// prefix is that folder's path from the top.
	prefix     string
	shallow    bool
	objects    *store
	submodules *submodules
}

// Open finds the repository around a folder. The caller must Close it.
func Open(ctx context.Context, dir string) (*Repository, error) {
	git := locate(ctx, dir)
	out, err := git.run(ctx, "rev-parse", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return nil, err
	}
	shallow, prefix, _ := strings.Cut(out, "\n")
	return &Repository{
		runner:     git,
		prefix:     prefix,
		shallow:    shallow == "true",
		objects:    newStore(ctx, git),
		submodules: newSubmodules(git, prefix),
	}, nil
}

// Close ends the processes that read files.
func (r *Repository) Close() {
	r.objects.blobs.close()
	r.submodules.close()
}
