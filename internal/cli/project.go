package cli

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// project opens the project in the working folder. The flags override its settings.
func (a *app) project(f *flags) (*project.Project, error) {
	relaxCollector()
	return project.Open(project.Options{
		Include:   f.include,
		Exclude:   f.exclude,
		External:  f.external,
		Frozen:    f.frozen,
		Terms:     f.terms,
		Scope:     shape.Scope(f.packages),
		Headers:   f.headers,
		CacheDir:  f.cacheDir(),
		Witnesses: f.witnessLimit(),
		Progress:  a.showProgress,
		Observe:   a.observe,
	})
}

// cacheDir is empty if there is to be no cache.
func (f *flags) cacheDir() string {
	if f.noCache {
		return ""
	}
	if dir := os.Getenv("WIREFREEZE_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "" // Without a home folder, a run only takes longer.
	}
	return filepath.Join(dir, "wirefreeze")
}

var progressFormats = map[project.Task]string{
	project.ReadingSources: "Reading sources: %d of %d files",
	project.ReadingHistory: "Reading history: %d of %d commits",
}

func (a *app) showProgress(task project.Task) project.Meter {
	line := newProgress(a.stderr, progressFormats[task])
	return project.Meter{Update: line.update, Finish: line.clear}
}

// withFreezeCommand puts this command's flags into the advice of an error about
// a missing contract.
func (f *flags) withFreezeCommand(err error, inputs []string) error {
	if missing, ok := errors.AsType[*project.NoContractError](err); ok {
		missing.FreezeCommand = shellLine(f.freezeLine(inputs))
	}
	return err
}
