package source

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
)

// ErrMissingSubmodule is what a *MissingSubmoduleError wraps. It is no kind of
// fs.ErrNotExist, because nobody can tell what such a submodule holds.
var ErrMissingSubmodule = errors.New("a submodule is missing")

// MissingSubmoduleError is the error for a path into a submodule whose files are not at hand.
type MissingSubmoduleError struct {
	// Path leads from the working folder to the submodule.
	Path   string
	Commit string
	// Advice says how to fetch it.
	Advice string
	// Optional is set for a submodule of the work tree that is not known to have sources.
	// It counts as an empty folder, unless it is named as a place with inputs. A check
	// passes no break that way: whatever was frozen from it is reported as removed.
	Optional bool
}

func (e *MissingSubmoduleError) Error() string {
	return fmt.Sprintf("the submodule %s is missing at its commit %.8s; %s", e.Path, e.Commit, e.Advice)
}

func (e *MissingSubmoduleError) Unwrap() error { return ErrMissingSubmodule }

// AddSubmodule adds a folder that has the files of another snapshot. That is opened
// only when the folder is looked into, and its error is then the folder's.
func (s *Snapshot) AddSubmodule(name string, open func() (*Snapshot, error)) error {
	return s.add(name, &node{mode: fs.ModeDir, submodule: sync.OnceValues(open)})
}

// IsSubmodule reports whether a path is the top of a submodule, missing or not.
func (s *Snapshot) IsSubmodule(name string) bool {
	found, _, err := s.find("stat", name)
	return err == nil && found.submodule != nil
}
