package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// IgnoreLister returns what tells a search of the disk which files git ignores.
func IgnoreLister(ctx context.Context, disk source.Disk) source.IgnoreLister {
	return func(dir string) (map[string]bool, error) { return listIgnored(ctx, disk, dir) }
}

// listIgnored returns the files and folders below dir that git ignores. Outside a
// repository there are none, and git is not run. Nor are there any in a folder that
// is itself ignored, since the user named it.
//
// Inside a repository it is an error if git cannot tell. Ignored files would become
// inputs, and a stale copy among them can hide that a definition is gone.
func listIgnored(ctx context.Context, disk source.Disk, dir string) (map[string]bool, error) {
	git := locate(ctx, disk.Path(dir))
	if git.top == "" {
		return nil, nil
	}
	warned := false
	git.onWarning = func() { warned = true }
	listing, err := git.run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil && git.isOutsideTrackedFolders(ctx) {
		return nil, nil
	}
	if err == nil && warned {
		err = git.requireReadableRules(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is in a git repository, and git must say which files it ignores: %w", dir, err)
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(listing, "\x00") {
		if name == "./" {
			return nil, nil
		}
		if name != "" {
			ignored[path.Join(dir, name)] = true
		}
	}
	return ignored, nil
}

// requireReadableRules fails for a .gitignore that may not be read. Git only warns
// of one, as it does of harmless things, and then ignores too little.
func (r runner) requireReadableRules(ctx context.Context) error {
	const everyIgnoreFile = ":(top,glob)**/.gitignore"
	listing, err := r.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", everyIgnoreFile)
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(listing, "\x00") {
		if _, err := textfile.Read(r.absolute(name), textfile.MiB); errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// isOutsideTrackedFolders reports the places in which a sound git refuses to list
// files: below an ignored folder, and in the repository's own folder.
func (r runner) isOutsideTrackedFolders(ctx context.Context) bool {
	inWorkTree, err := r.run(ctx, "rev-parse", "--is-inside-work-tree")
	if err != nil {
		return false
	}
	if inWorkTree == "false" {
		return true
	}
	// The top is never ignored, even where a pattern such as * fits it.
	_, err = r.run(ctx, "check-ignore", "--quiet", "--no-index", ".")
	return err == nil && resolved(r.dir) != r.top
}
