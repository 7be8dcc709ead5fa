package git

import (
	"context"
	"path"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// Ignored returns the files and folders below dir that git ignores. Outside a
// repository, or without git, there are none; nor are there in a folder that is
// itself ignored, since the user named it.
func Ignored(ctx context.Context, disk source.Disk, dir string) map[string]bool {
	git := locate(ctx, disk.Path(dir))
	if git.top == "" {
		return nil
	}
	listing, err := git.run(ctx, "-c", "core.fsmonitor=false",
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(listing, "\x00") {
		if name == "./" {
			return nil
		}
		if name != "" {
			ignored[path.Join(dir, name)] = true
		}
	}
	return ignored
}
