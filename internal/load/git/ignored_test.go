//go:build linux

package git_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// giveUpRoot makes permissions count for the rest of a test, which must not be parallel.
func giveUpRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	t.Setenv("TMPDIR", "/tmp") // Root's own may be closed to others.
	t.Setenv("GOTMPDIR", "")
	const nobody = 65534
	if err := syscall.Seteuid(nobody); err != nil {
		t.Skip("root can read every file, and cannot become another user:", err)
	}
	t.Cleanup(func() {
		if err := syscall.Seteuid(0); err != nil {
			t.Error(err)
		}
	})
}

func TestAnUnreadableIgnoreFileIsAnError(t *testing.T) {
	giveUpRoot(t)
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	const script = "git init -q; mkdir -p api/build; touch api/a.proto api/build/a.proto; echo build >.gitignore"
	setUp := exec.CommandContext(t.Context(), "sh", "-pec", script)
	setUp.Dir = dir
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	listIgnored := git.IgnoreLister(t.Context(), source.Disk(dir))
	if ignored, err := listIgnored("api"); err != nil || !ignored["api/build"] {
		t.Fatalf("got %v, %v, want api/build to be ignored", ignored, err)
	}
	if err := os.Chmod(filepath.Join(dir, ".gitignore"), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := listIgnored("api"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v, want a refusal", err)
	}
}
