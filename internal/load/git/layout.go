package git

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// This file finds the folders of a repository without running git, so that
// somebody who has no repository needs no git.

// resolved returns the absolute path without links.
func resolved(name string) string { return source.Disk("").Identity(name) }

// isWithin reports whether a resolved path is dir or lies below it.
func isWithin(name, dir string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}

// checkoutsAround returns the top of each work tree that holds a resolved
// folder, nearest first.
func checkoutsAround(dir string) []string {
	var tops []string
	for {
		top, found := source.Disk(dir).RepositoryRoot()
		if !found {
			return tops
		}
		tops = append(tops, top)
		if top == filepath.Dir(top) {
			return tops
		}
		dir = filepath.Dir(top)
	}
}

// nearestCheckout returns the top of the work tree that git finds from a resolved folder, or "".
func nearestCheckout(dir string) string {
	for _, top := range checkoutsAround(dir) {
		if isCheckout(top) && !hasCeilingBetween(dir, top) {
			return top
		}
	}
	return ""
}

// isCheckout is false for a .git folder that is no repository, which git passes over too.
func isCheckout(top string) bool {
	_, err := os.Lstat(filepath.Join(top, ".git", "HEAD"))
	return !errors.Is(err, fs.ErrNotExist) // Where .git is a file or cannot be read, git decides.
}

// hasCeilingBetween reports whether git is told to stop looking before it gets from dir to top.
func hasCeilingBetween(dir, top string) bool {
	for _, ceiling := range filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES")) {
		if !filepath.IsAbs(ceiling) {
			continue
		}
		ceiling = resolved(ceiling)
		if ceiling != dir && isWithin(dir, ceiling) && isWithin(ceiling, top) {
			return true
		}
	}
	return false
}

// gitDirOf returns the git folder of the work tree at top, or "".
func gitDirOf(top string) string {
	if top == "" {
		return ""
	}
	return gitDirAt(filepath.Join(top, ".git"))
}

// gitDirAt returns the git folder that a path is or, if it is a file, points to.
// It returns "" if there is none.
func gitDirAt(name string) string {
	dir := cmp.Or(readPointer(name, "gitdir: "), resolved(name))
	if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err != nil {
		return ""
	}
	return dir
}

// linkedCheckoutOf returns the top of the linked worktree that a git folder is for, or "".
func linkedCheckoutOf(gitDir string) string {
	dotGit := readPointer(filepath.Join(gitDir, "gitdir"), "")
	if dotGit == "" {
		return ""
	}
	return filepath.Dir(dotGit)
}

// readPointer returns the path that a file has after a prefix, or "" if there is
// no such file. A relative path starts from the file's folder.
func readPointer(file, prefix string) string {
	text, err := textfile.Read(file, textfile.MiB)
	target, ok := strings.CutPrefix(strings.TrimRight(text, "\r\n"), prefix)
	if err != nil || !ok {
		return ""
	}
	return source.Disk(filepath.Dir(file)).Identity(target)
}
