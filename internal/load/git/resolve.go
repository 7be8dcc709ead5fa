package git

import (
	"context"
	"errors"
	"fmt"
)

// Resolve returns the commit that a name stands for.
func (r *Repository) Resolve(ctx context.Context, ref string) (string, error) {
	commit, err := r.commit(ctx, ref)
	if !errors.Is(err, errNothing) {
		return commit, err
	}
	branch := r.remoteBranch(ctx, ref)
	if _, err := r.commit(ctx, branch); err == nil {
		return "", fmt.Errorf("git has no revision %s here; did you mean %s?", ref, branch)
	}
	fetch := r.fetchCommand(ctx, ref)
	return "", fmt.Errorf("git has no revision %s here; if it is on the remote, fetch it with: %s", ref, fetch)
}

func (r *Repository) commit(ctx context.Context, ref string) (string, error) {
	return r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

// MergeBase returns the last commit that ref and the work tree share. During a
// merge, the work tree has what is being merged too.
func (r *Repository) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	args := []string{"merge-base", commit, "HEAD"}
	if merging, err := r.commit(ctx, "MERGE_HEAD"); err == nil {
		args = append(args, merging)
	}
	base, err := r.run(ctx, args...)
	switch {
	case errors.Is(err, errNothing) && r.shallow:
		return "", fmt.Errorf("this shallow clone lacks the commit that it shares with %s; %s", ref, unshallowAdvice)
	case errors.Is(err, errNothing):
		return "", fmt.Errorf("HEAD and %s have no commit in common", ref)
	}
	return base, err
}
