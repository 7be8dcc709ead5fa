package git

import (
	"context"
	"math"
	"strconv"
	"strings"
)

// Age returns how many commits have followed the last change to a path, up to a
// commit. The path starts from the top. One that git does not track is the oldest.
func (r *Repository) Age(ctx context.Context, commit, path string) (int, error) {
	lastChange, err := r.run(ctx, "rev-list", "--max-count=1", commit, "--", ":(top,literal)"+path)
	if err != nil || lastChange == "" {
		return math.MaxInt, err
	}
	count, err := r.run(ctx, "rev-list", "--count", lastChange+".."+commit)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// IsOutsideCheckout reports whether a sparse checkout leaves out a path, which
// starts from the top. Its files are then absent without having been deleted.
func (r *Repository) IsOutsideCheckout(ctx context.Context, path string) (bool, error) {
	const skipWorktreeTag = "S "
	listing, err := r.run(ctx, "ls-files", "-t", "--", ":(top,literal)"+path)
	return strings.HasPrefix(listing, skipWorktreeTag), err
}
