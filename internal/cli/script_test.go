package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wirefreeze/wirefreeze/internal/cli"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"wirefreeze": func() { os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs testdata/scripts. Beside testscript's own commands there are:
//
//	exits CODE PROGRAM ARG...  run a program; with code 2 it must also change no file
//	paste CODE                 run in a shell the command that the last output suggested
//	replace FILE OLD NEW       edit the one place that has OLD; \n is a line break
//	resave STYLE FILE...       save files as another editor would; see styles
//	serve [FLAG...]            start a service, and set WIREFREEZE_SERVER and an admin's WIREFREEZE_TOKEN
//	keep NAME PATTERN          set a variable to the pattern's first group in the last output
//	snapshot                   remember the files below the current folder
//	[!] unchanged              compare them with the snapshot
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testkit.Root(), "testdata", "scripts"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup:               setup,
		Cmds: map[string]scriptCommand{
			"exits":     command(2, exits),
			"paste":     command(1, paste),
			"replace":   command(3, replace),
			"resave":    command(2, resave),
			"serve":     command(0, serveInScript),
			"keep":      command(2, keep),
			"snapshot":  command(0, takeSnapshot),
			"unchanged": unchanged,
		},
	})
}

// homeFolder is hidden, so that it is never taken for sources.
const homeFolder = ".home"

func setup(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, homeFolder)
	env.Setenv("HOME", home)
	env.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	env.Setenv("GORACE", "atexit_sleep_ms=0") // The default costs a second for each command.
	env.Values[snapshotKey{}] = &snapshot{}
	if err := os.MkdirAll(home, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o666)
}

const gitConfig = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
`
