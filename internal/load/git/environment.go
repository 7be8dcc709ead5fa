package git

import (
	"os"
	"slices"
	"strings"
)

// environment is a list of NAME=VALUE.
type environment []string

// commandVariables describe the git command that ran a hook or an alias. They
// would change what our own commands mean.
var commandVariables = []string{
	"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// pathVariables each name one part of a repository, perhaps by a relative path.
var pathVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

const alternatesVariable = "GIT_ALTERNATE_OBJECT_DIRECTORIES"

// inheritedEnvironment returns the process's environment, fit for a git that runs
// in any folder. Settings, such as safe.directory given with -c, stay in it.
func inheritedEnvironment() environment {
	env := environment(os.Environ()).without(commandVariables...)
	for _, name := range pathVariables {
		if value := os.Getenv(name); value != "" {
			env = env.with(name, resolved(value))
		}
	}
	return env
}

func (e environment) with(name, value string) environment {
	return append(e.without(name), name+"="+value)
}

func (e environment) without(names ...string) environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// withoutRepository makes git find the repository from the folder in which it runs.
func (e environment) withoutRepository() environment {
	return e.without(pathVariables...).without(alternatesVariable, "GIT_IMPLICIT_WORK_TREE")
}
