package git

import (
	"context"
	"errors"
	"strings"
)

// Mainline returns the commits that changed a .proto file, oldest first. Of a
// merge it follows the first parent: what a branch tried on its way was never
// released.
func (r *Repository) Mainline(ctx context.Context) ([]string, error) {
	if r.shallow {
		return nil, errors.New("this shallow clone lacks the history; " + unshallowAdvice)
	}
	list, err := r.run(ctx, "rev-list", "--first-parent", "--reverse", "HEAD", "--", ":(top,icase)*.proto")
	return strings.Fields(list), err
}
