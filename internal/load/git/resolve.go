package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// Resolve returns the commit that a name stands for.
func (r *Repository) Resolve(ctx context.Context, ref string) (string, error) {
	commit, err := r.commit(ctx, ref)
	if !isPlainNo(err) {
		return commit, err
	}
	branch := r.remoteBranch(ctx, ref)
	if _, err := r.commit(ctx, branch); err == nil {
		return "", fmt.Errorf("git has no revision %s here; did you mean %s?", ref, branch)
	}
	fetch := r.fetchCommand(ctx, ref)
	return "", fmt.Errorf("git has no revision %s here; if it is on the remote, fetch it with: %s", ref, fetch)
}

func (r runner) commit(ctx context.Context, ref string) (string, error) {
	return r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

// MergeBase returns the last commit that ref and the work tree share. During a
// merge, the work tree has what is being merged too.
func (r *Repository) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	merging, err := r.commitsBeingMerged(ctx)
	if err != nil {
		return "", err
	}
	args := []string{"merge-base", "--end-of-options", commit, "HEAD"}
	base, err := r.run(ctx, append(args, merging...)...)
	switch {
	case isPlainNo(err) && r.shallow:
		return "", fmt.Errorf("this shallow clone lacks the commit that it shares with %s; %s", ref, unshallowAdvice)
	case isPlainNo(err):
		return "", fmt.Errorf("HEAD and %s have no commit in common", ref)
	}
	return base, err
}

// commitsBeingMerged reads MERGE_HEAD itself. Asked for it by name, git gives only
// the first of several commits, and takes one that it cannot read for no merge.
func (r *Repository) commitsBeingMerged(ctx context.Context) ([]string, error) {
	name, err := r.run(ctx, "rev-parse", "--git-path", "MERGE_HEAD")
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(r.absolute(name), textfile.MiB)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(text), err
}
