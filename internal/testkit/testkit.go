// Package testkit gives tests their inputs: the cases under testdata, sources
// written inline, and the optional corpus of real repositories.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Testdata returns the paths that match a pattern in the project's testdata
// folder, and fails the test if there are none.
func Testdata(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(Root(), "testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no %s in testdata: %v", pattern, err)
	}
	return paths
}

// Extract writes the files of a txtar archive to a new folder.
func Extract(t testing.TB, archive *txtar.Archive) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// TryLoad loads inputs as the command would in dir.
func TryLoad(t testing.TB, dir string, inputs ...string) (*shape.Contract, error) {
	t.Helper()
	settings, err := config.Read(source.Disk(dir), ".")
	if err != nil {
		return nil, err
	}
	loader := load.Loader{Disk: source.Disk(dir), Settings: settings.Settings, ReadSettings: config.ReadSettings}
	return loader.Load(t.Context(), inputs...)
}

// Load is TryLoad for inputs that must be valid.
func Load(t testing.TB, dir string, inputs ...string) *shape.Contract {
	t.Helper()
	contract, err := TryLoad(t, dir, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

// TryCompile loads a txtar archive, or else the text of one file, shop.proto.
func TryCompile(t testing.TB, text string) (*shape.Contract, error) {
	t.Helper()
	if !strings.Contains("\n"+text, "\n-- ") {
		text = "-- shop.proto --\n" + text
	}
	return TryLoad(t, Extract(t, txtar.Parse([]byte(text))))
}

// Compile is TryCompile for sources that must be valid.
func Compile(t testing.TB, text string) *shape.Contract {
	t.Helper()
	contract, err := TryCompile(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

// Case is a schema change with the verdicts that it should get.
type Case struct {
	Name string
	// Dir holds the trees old and new.
	Dir string
	// Expect has the header's "key: value" lines; a key may repeat.
	Expect map[string][]string
}

// EachCase runs test, in parallel, on every case in testdata/cases.
func EachCase(t *testing.T, test func(*testing.T, Case)) {
	t.Helper()
	for _, file := range Testdata(t, "cases/*.txtar") {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			test(t, Case{Name: name, Dir: Extract(t, archive), Expect: expectations(string(archive.Comment))})
		})
	}
}

// expectations collects the "key: value" lines of a header. A key is one word,
// so prose with a colon in it is skipped.
func expectations(header string) map[string][]string {
	values := map[string][]string{}
	for line := range strings.Lines(header) {
		key, value, ok := strings.Cut(strings.TrimSpace(line), ": ")
		if ok && !strings.Contains(key, " ") {
			values[key] = append(values[key], value)
		}
	}
	return values
}

// Corpus returns the folder of a real repository, or skips the test if
// WIREFREEZE_CORPUS is not set. Tests must not write there.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("WIREFREEZE_CORPUS")
	if root == "" {
		t.Skip("WIREFREEZE_CORPUS is not set")
	}
	dir := filepath.Join(root, name)
	if _, err := os.Stat(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}
