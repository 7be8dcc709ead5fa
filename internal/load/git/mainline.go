package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// Mainline returns the commits up to tip that changed a .proto file or a submodule,
// oldest first. Of a merge it follows the first parent: what a branch tried on its
// way was never released.
func (r *Repository) Mainline(ctx context.Context, tip string) ([]string, error) {
	if r.shallow {
		return nil, errors.New("this shallow clone lacks the history; " + unshallowAdvice)
	}
	list, err := r.run(ctx, "rev-list", "--first-parent", "--reverse", tip, "--")
	if err != nil {
		return nil, err
	}
	// No pathspec selects submodules, so each commit's changes are listed.
	var withParents strings.Builder
	parent := ""
	for commit := range strings.FieldsSeq(list) {
		fmt.Fprintln(&withParents, strings.TrimSpace(commit+" "+parent))
		parent = commit
	}
	filter := &commitFilter{}
	err = r.pipe(ctx, strings.NewReader(withParents.String()), filter,
		"diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", "--", ":/")
	return slices.Compact(filter.kept), err
}

// commitFilter reads the output of diff-tree, which can be too long to keep. That is
// a commit, then the modes and the path of each of its changes, each ended by a NUL.
type commitFilter struct {
	// kept has a commit once for each change that can matter.
	kept []string

	commit string
	// modes is set while a path is expected, and starts ":OLD NEW ".
	modes string
	// unfinished is the start of the next field.
	unfinished []byte
}

func (f *commitFilter) Write(data []byte) (int, error) {
	f.unfinished = append(f.unfinished, data...)
	for {
		field, rest, found := bytes.Cut(f.unfinished, []byte{0})
		if !found {
			return len(data), nil
		}
		f.take(string(field))
		f.unfinished = rest
	}
}

func (f *commitFilter) take(field string) {
	switch {
	case f.modes != "":
		oldMode, rest, _ := strings.Cut(strings.TrimPrefix(f.modes, ":"), " ")
		newMode, _, _ := strings.Cut(rest, " ")
		if source.IsProto(field) || oldMode == submoduleMode || newMode == submoduleMode {
			f.kept = append(f.kept, f.commit)
		}
		f.modes = ""
	case strings.HasPrefix(field, ":"):
		f.modes = field
	default:
		f.commit = field
	}
}
