package git

import (
	"context"
	"os"
	"path/filepath"
)

// locate returns a runner for the repository that holds dir.
//
// In a hook, git's variables name one repository and take for granted that git
// runs at the top of its work tree. We run git in other folders too, and some of
// those belong to other repositories. So the variables count only where they name
// the nearest repository, or the only one.
func locate(ctx context.Context, dir string) runner {
	here := resolved(dir)
	git := runner{dir: dir, env: inheritedEnvironment(), top: nearestCheckout(here)}
	if os.Getenv("GIT_DIR") == "" && os.Getenv("GIT_WORK_TREE") == "" {
		git.env = git.env.without("GIT_INDEX_FILE") // A hook's index may be another repository's.
		return git
	}
	named, ok := namedRepository(ctx, git.env)
	switch {
	case ok && isWithin(here, named.top) && (git.top == "" || isWithin(named.top, git.top)):
		return named.runner(dir, git.env)
	case git.top != "":
		git.env = git.env.withoutRepository()
	}
	return git
}

// location says where the parts of a repository are.
type location struct {
	gitDir string
	// top is the top of the work tree, or for a bare repository the working folder.
	top  string
	bare bool
}

func (l location) runner(dir string, env environment) runner {
	env = env.with("GIT_DIR", l.gitDir)
	if l.bare {
		return runner{dir: dir, env: env}
	}
	if gitDirOf(l.top) == l.gitDir {
		// During a partial commit, a hook's index lacks files that the work tree tracks.
		env = env.without("GIT_INDEX_FILE")
	}
	return runner{dir: dir, env: env.with("GIT_WORK_TREE", l.top), top: l.top}
}

// namedRepository returns the repository that GIT_DIR and GIT_WORK_TREE name. There
// is none if, for example, GIT_DIR is relative and a hook has changed folder.
func namedRepository(ctx context.Context, env environment) (location, bool) {
	cwd := resolved(".")
	gitDir := gitDirOf(nearestCheckout(cwd))
	if named := os.Getenv("GIT_DIR"); named != "" {
		gitDir = gitDirAt(named)
	}
	if gitDir == "" {
		return location{}, false
	}
	if workTree := os.Getenv("GIT_WORK_TREE"); filepath.IsAbs(workTree) {
		return location{gitDir: gitDir, top: resolved(workTree)}, true
	}
	if top := checkoutOf(gitDir, cwd); top != "" {
		return location{gitDir: gitDir, top: top}, true
	}
	top, err := runner{env: env}.run(ctx, "rev-parse", "--show-toplevel")
	if err != nil || top == "" {
		// Git refuses the question in a bare repository. Any other fault shows in the next command.
		return location{gitDir: gitDir, top: cwd, bare: true}, true
	}
	return location{gitDir: gitDir, top: resolved(top)}, true
}

// checkoutOf returns the work tree that is known to belong to a git folder, or "".
func checkoutOf(gitDir, cwd string) string {
	if isWithin(cwd, gitDir) {
		return "" // The hooks of a push run there, and see each commit from its top.
	}
	for _, top := range checkoutsAround(cwd) {
		if gitDirOf(top) == gitDir {
			return top
		}
	}
	return linkedCheckoutOf(gitDir)
}
