package source

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// exclusions are the globs for what may be imported but is no input.
type exclusions struct {
	globs []string
	// workingFolder is an absolute path, or "." where all paths are relative.
	workingFolder string
}

func newExclusions(globs []string, workingFolder string) exclusions {
	e := exclusions{workingFolder: workingFolder}
	for _, glob := range globs {
		e.globs = append(e.globs, e.relative(clean(glob)))
	}
	return e
}

// relative spells an absolute path inside the working folder as a relative one,
// so that a glob matches a path however each was written.
func (e exclusions) relative(name string) string {
	return strings.TrimPrefix(name, e.workingFolder+"/")
}

// match tries each glob on the path as it stands and as seen from the folder
// that the user gave. A wildcard without a slash fits at any depth.
func (e exclusions) match(name, given string) bool {
	for _, glob := range e.globs {
		switch {
		case doublestar.MatchUnvalidated(glob, e.relative(name)):
			return true
		case doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, given+"/")):
			return true
		case strings.Contains(glob, "*") && doublestar.MatchUnvalidated(glob, path.Base(name)):
			return true
		}
	}
	return false
}

// matchUpward tries a path and each folder above it, up to but without top.
func (e exclusions) matchUpward(name, top, given string) bool {
	for ; name != top && name != path.Dir(name); name = path.Dir(name) {
		if e.match(name, given) {
			return true
		}
	}
	return false
}

// Excluded reports whether a glob fits a relative path, or a folder above it.
func Excluded(globs []string, name string) bool {
	return newExclusions(globs, ".").matchUpward(name, ".", ".")
}
