package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// clones are the repositories of submodules that are at hand. One that cannot be
// found or read is left out without an error, since a commit that only it has is
// then reported as missing.
type clones struct {
	// workTrees are the tops of all work trees of the outer repository.
	workTrees []string
	// objectFolders are those of the clones that are known without a path.
	objectFolders []string
}

func findClones(ctx context.Context, git runner) (*clones, error) {
	commonDir, err := git.run(ctx, "rev-parse", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	commonDir = git.absolute(commonDir)
	c := &clones{workTrees: workTreesOf(commonDir, git.top)}
	c.addModulesOf(commonDir)
	for _, top := range c.workTrees {
		c.addCheckoutsIn(ctx, git, top)
	}
	return c, nil
}

// objectFoldersFor also looks at the path that a submodule once had.
func (c *clones) objectFoldersFor(at string) []string {
	folders := slices.Clone(c.objectFolders)
	for _, top := range c.workTrees {
		if gitDir := gitDirOf(filepath.Join(top, at)); gitDir != "" {
			folders = append(folders, objectFolderOf(gitDir))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// workTreesOf takes the top that is known, which may be empty.
func workTreesOf(commonDir, known string) []string {
	tops := []string{known}
	if filepath.Base(commonDir) == ".git" {
		tops = append(tops, filepath.Dir(commonDir))
	}
	for _, linked := range subfolders(filepath.Join(commonDir, "worktrees")) {
		tops = append(tops, linkedCheckoutOf(linked))
	}
	slices.Sort(tops)
	return slices.DeleteFunc(slices.Compact(tops), func(top string) bool { return top == "" })
}

// addModulesOf adds the clones that git keeps inside a repository's own folder.
func (c *clones) addModulesOf(gitDir string) {
	c.addClonesBelow(filepath.Join(gitDir, "modules"))
	for _, linked := range subfolders(filepath.Join(gitDir, "worktrees")) {
		c.addClonesBelow(filepath.Join(linked, "modules"))
	}
}

// addClonesBelow goes down through the folders that slashes in a submodule's name make.
func (c *clones) addClonesBelow(dir string) {
	for _, folder := range subfolders(dir) {
		if gitDirAt(folder) == "" {
			c.addClonesBelow(folder)
			continue
		}
		c.objectFolders = append(c.objectFolders, objectFolderOf(resolved(folder)))
		c.addModulesOf(folder)
	}
}

// addCheckoutsIn adds the clones that are checked out in a work tree. Those that
// were there before they became submodules keep their objects to themselves.
func (c *clones) addCheckoutsIn(ctx context.Context, git runner, top string) {
	if !hasSubmodules(top) {
		return
	}
	const pathKeys = `^submodule\..*\.path$`
	settings, _ := git.run(ctx, "config", "-z", "--file", filepath.Join(top, modulesFile), "--get-regexp", pathKeys)
	for setting := range strings.SplitSeq(settings, "\x00") {
		_, name, _ := strings.Cut(setting, "\n")
		checkout := resolved(filepath.Join(top, name))
		gitDir := gitDirOf(checkout)
		if gitDir != "" && checkout != top && isWithin(checkout, top) {
			c.objectFolders = append(c.objectFolders, objectFolderOf(gitDir))
			c.addCheckoutsIn(ctx, git, checkout)
		}
	}
}

const modulesFile = ".gitmodules"

func hasSubmodules(top string) bool {
	_, err := os.Lstat(filepath.Join(top, modulesFile))
	return err == nil
}

func objectFolderOf(gitDir string) string {
	commonDir := cmp.Or(readPointer(filepath.Join(gitDir, "commondir"), ""), gitDir)
	return filepath.Join(commonDir, "objects")
}

func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir) // See clones.
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}
