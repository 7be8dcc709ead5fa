package cli

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// repositoryPaths returns a report.CI.Locate, which gives a file's path from the
// root of the repository. It follows symbolic links, because a CI system cannot
// annotate a link.
func repositoryPaths() func(string) (string, bool) {
	root := sync.OnceValue(repositoryRoot) // Only some formats need it.
	paths := map[string]string{}
	return func(name string) (string, bool) {
		path, known := paths[name]
		if !known {
			if isFile(name) {
				path = pathWithin(root(), name)
			}
			paths[name] = path
		}
		return path, path != ""
	}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// repositoryRoot returns the top of the git work tree. In a checkout without git
// it returns the CI system's folder, or else the working folder.
func repositoryRoot() string {
	if top, ok := source.Disk("").RepositoryRoot(); ok {
		return top
	}
	here := realPath(".")
	for _, variable := range []string{"GITHUB_WORKSPACE", "CI_PROJECT_DIR"} {
		dir := os.Getenv(variable)
		if dir != "" && pathWithin(dir, here) != "" {
			return dir
		}
	}
	return here
}

// pathWithin returns the path from dir to name, or "" if name is outside dir.
func pathWithin(dir, name string) string {
	path, err := filepath.Rel(realPath(dir), realPath(name))
	if err != nil || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}

// realPath returns an absolute path with its symbolic links resolved.
func realPath(name string) string { return source.Disk("").Identity(name) }
