package git

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// submodules reads the submodules of a repository, at any depth. It is safe for
// concurrent use.
//
// A commit's name stands for its content, so any repository that has the commit will
// do. The objects of all submodules are therefore lent to the outer repository's git
// as alternates, and it does not matter if one has been moved, renamed or removed.
type submodules struct {
	git runner
	// prefix is the working folder's path from the top.
	prefix string

	mu sync.Mutex
	// clones is nil until a submodule is opened.
	clones *clones
	// stores is keyed by the list of alternates.
	stores map[string]*store
	// latest has what was last opened at each path. Few commits move a submodule.
	latest map[string]openedSubmodule
}

type openedSubmodule struct {
	commit string
	files  *source.Snapshot
	err    error
}

func newSubmodules(git runner, prefix string) *submodules {
	return &submodules{git: git, prefix: prefix, stores: map[string]*store{}, latest: map[string]openedSubmodule{}}
}

// open returns the files of the submodule at a path from the top.
func (s *submodules) open(ctx context.Context, at, commit string) (*source.Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest[at].commit != commit {
		files, err := s.read(ctx, at, commit)
		s.latest[at] = openedSubmodule{commit, files, err}
	}
	return s.latest[at].files, s.latest[at].err
}

func (s *submodules) read(ctx context.Context, at, commit string) (*source.Snapshot, error) {
	objects, err := s.storeFor(ctx, at)
	if err != nil {
		return nil, err
	}
	_, err = objects.commit(ctx, commit)
	if exitedWithOne(err) {
		return nil, s.missing(at, commit)
	}
	if err != nil {
		return nil, err
	}
	return objects.snapshot(ctx, commit, at, s)
}

func (s *submodules) storeFor(ctx context.Context, at string) (*store, error) {
	if s.clones == nil {
		found, err := findClones(ctx, s.git)
		if err != nil {
			return nil, err
		}
		s.clones = found
	}
	var alternates []string
	for _, dir := range s.clones.objectFoldersFor(at) {
		alternates = append(alternates, `"`+pathEscaper.Replace(dir)+`"`) // A path may have the separator in it.
	}
	list := strings.Join(alternates, string(os.PathListSeparator))
	if s.stores[list] == nil {
		git := s.git
		// A partial clone would ask its own remote, which has no submodule's objects.
		git.env = git.env.with(alternatesVariable, list).with("GIT_NO_LAZY_FETCH", "1")
		s.stores[list] = newStore(ctx, git)
	}
	return s.stores[list], nil
}

var pathEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

const updateAdvice = "fetch it with: git submodule update --init --recursive"

func (s *submodules) missing(at, commit string) error {
	name, err := filepath.Rel(path.Join("/", s.prefix), path.Join("/", at))
	if err != nil {
		return err
	}
	name = filepath.ToSlash(name)
	missing := &source.MissingSubmoduleError{Path: name, Commit: commit, Advice: updateAdvice}
	checkout := s.git.absolute(name)
	if _, err := os.Stat(checkout); err != nil {
		missing.Advice = "in a checkout of this revision, " + updateAdvice
	} else if gitDirOf(checkout) != "" {
		// An update fetches only the commit that is recorded now.
		missing.Advice = fmt.Sprintf("fetch it with: git -C %s fetch origin %s", shellWord(name), commit)
	}
	return missing
}

func (s *submodules) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, objects := range s.stores {
		objects.blobs.close()
	}
}
