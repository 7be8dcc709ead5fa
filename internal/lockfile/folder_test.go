package lockfile_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func frozenText(pkg, message string) string {
	return "wirefreeze 1\npackage " + pkg + "\n\nmessage " + message + "\n"
}

func contractOf(t *testing.T, texts ...string) *shape.Contract {
	t.Helper()
	contract, err := lockfile.Parse("test.wire", strings.Join(texts, "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

func open(t *testing.T, dir string) *lockfile.Folder {
	t.Helper()
	folder, err := lockfile.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func save(t *testing.T, dir string, next *shape.Contract) {
	t.Helper()
	if _, err := open(t, dir).Save(next, nil); err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, dir string, want *shape.Contract, files ...string) {
	t.Helper()
	if got, want := lockfile.Format(open(t, dir).Contract).Join(), lockfile.Format(want).Join(); got != want {
		t.Errorf("the folder holds\n%s\nwant\n%s", got, want)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, files) {
		t.Errorf("the folder has %q, want %q", names, files)
	}
}

func TestPackagesThatDifferInCaseKeepTheirFiles(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, contractOf(t, frozenText("shop", "A")))
	both := contractOf(t, frozenText("shop", "A"), frozenText("Shop", "B"), frozenText("", "C"))
	save(t, dir, both)
	expect(t, dir, both, "Shop-d00aae6b.wire", "no-package.wire", "shop.wire")
}

func TestWriteCutShortBeforeItsCommitChangesNothing(t *testing.T) {
	dir := t.TempDir()
	before := contractOf(t, frozenText("a", "Old"))
	save(t, dir, before)
	write(t, filepath.Join(dir, ".staging-1", "a.wire"), "wirefreeze 1\npack")
	expect(t, dir, before, ".staging-1", "a.wire")
	save(t, dir, before)
	expect(t, dir, before, "a.wire")
}

func TestWriteCutShortAfterItsCommitIsWholeAndGetsFinished(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, contractOf(t, frozenText("a", "New"), frozenText("b", "Old"), frozenText("c", "Old")))
	write(t, filepath.Join(dir, ".pending", "b.wire"), frozenText("b", "New"))
	write(t, filepath.Join(dir, ".pending", "c.wire"), "")
	write(t, filepath.Join(dir, ".pending", "d.wire"), frozenText("d", "New"))

	after := contractOf(t, frozenText("a", "New"), frozenText("b", "New"), frozenText("d", "New"))
	expect(t, dir, after, ".pending", "a.wire", "b.wire", "c.wire")
	save(t, dir, after)
	expect(t, dir, after, "a.wire", "b.wire", "d.wire")
}
