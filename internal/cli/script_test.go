package cli_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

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
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":     command(2, func(ts *testscript.TestScript, args []string) { exits(ts, args[0], args[1], args[2:]...) }),
			"paste":     command(1, paste),
			"replace":   command(3, replace),
			"resave":    command(2, resave),
			"serve":     command(0, serveInScript),
			"keep":      command(2, keep),
			"snapshot":  command(0, func(ts *testscript.TestScript, _ []string) { *snapshot(ts) = files(ts) }),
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
	env.Values[snapshotKey{}] = new(map[string]string)
	const gitConfig = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n"
	return errors.Join(os.MkdirAll(home, 0o777), os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o666))
}

// command makes a script command that cannot be negated.
func command(leastArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("this command takes no ! and needs %d arguments", leastArgs)
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, want, program string, args ...string) {
	before := files(ts)
	code := 0
	err := ts.Exec(program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	switch {
	case strconv.Itoa(code) != want:
		ts.Fatalf("exit code %d, want %s", code, want)
	case strings.Contains(ts.ReadFile("stderr"), "\ngoroutine "):
		ts.Fatalf("the program crashed") // A panic exits with 2 as well.
	case code == 2 && !maps.Equal(before, files(ts)):
		ts.Fatalf("a run that could not check changed files")
	}
}

var suggestion = regexp.MustCompile(`(?m)(?:^  |with: )(wirefreeze .*)$`)

func paste(ts *testscript.TestScript, args []string) {
	match := suggestion.FindStringSubmatch(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if match == nil {
		ts.Fatalf("the last output suggests no command")
	}
	exits(ts, args[0], "sh", "-c", match[1])
}

func keep(ts *testscript.TestScript, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the last output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func replace(ts *testscript.TestScript, args []string) {
	text, from, to := ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	if n := strings.Count(text, from); n != 1 {
		ts.Fatalf("%s has %q %d times, want once", args[0], from, n)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, from, to, 1)), 0o666))
}

// styles give bytes that a txtar file cannot hold, or that git would tidy.
var styles = map[string]func(string) string{
	"bom":              func(text string) string { return "\uFEFF" + text },
	"crlf":             strings.NewReplacer("\n", "\r\n").Replace,
	"latin1":           strings.NewReplacer("é", "\xe9").Replace,
	"no-final-newline": func(text string) string { return strings.TrimRight(text, "\r\n") },
	"utf16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text) // It replaces, and never fails.
		return encoded
	},
}

func resave(ts *testscript.TestScript, args []string) {
	style, ok := styles[args[0]]
	if !ok {
		ts.Fatalf("unknown style %q", args[0])
	}
	for _, name := range args[1:] {
		text := ts.ReadFile(name)
		if style(text) == text {
			ts.Fatalf("%s is the same in the style %s", name, args[0])
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(style(text)), 0o666))
	}
}

type snapshotKey struct{}

func snapshot(ts *testscript.TestScript) *map[string]string {
	return ts.Value(snapshotKey{}).(*map[string]string)
}

func unchanged(ts *testscript.TestScript, negated bool, _ []string) {
	if *snapshot(ts) == nil {
		ts.Fatalf("there is no snapshot")
	}
	if same := maps.Equal(*snapshot(ts), files(ts)); same == negated {
		ts.Fatalf("the files equal the snapshot: %t", same)
	}
}

// files returns what is below the current folder, less what git and caches keep.
func files(ts *testscript.TestScript) map[string]string {
	found := map[string]string{}
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".tmp" || entry.Name() == homeFolder):
			return fs.SkipDir
		case entry.Type().IsRegular():
			found[name] = ts.ReadFile(name)
		default:
			found[name] = entry.Type().String()
		}
		return nil
	}))
	return found
}
