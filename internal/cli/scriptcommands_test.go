package cli_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// command makes a script command that cannot be negated.
func command(leastArgs int, run func(*testscript.TestScript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("this command takes no ! and needs %d arguments", leastArgs)
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, args []string) {
	execWithCode(ts, args[0], args[1], args[2:]...)
}

func execWithCode(ts *testscript.TestScript, want, program string, args ...string) {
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
	execWithCode(ts, args[0], "sh", "-c", match[1])
}

func keep(ts *testscript.TestScript, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the last output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func replace(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(args[0])
	from := strings.ReplaceAll(args[1], `\n`, "\n")
	to := strings.ReplaceAll(args[2], `\n`, "\n")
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
		encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
		encoded, _ := encoder.String(text) // It replaces what it cannot encode, and never fails.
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

// snapshot holds the files that a script has asked to remember.
type snapshot struct {
	files map[string]string
}

type snapshotKey struct{}

func snapshotOf(ts *testscript.TestScript) *snapshot {
	return ts.Value(snapshotKey{}).(*snapshot)
}

func takeSnapshot(ts *testscript.TestScript, _ []string) {
	snapshotOf(ts).files = files(ts)
}

func unchanged(ts *testscript.TestScript, negated bool, _ []string) {
	before := snapshotOf(ts).files
	if before == nil {
		ts.Fatalf("there is no snapshot")
	}
	same := maps.Equal(before, files(ts))
	if same == negated {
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
