//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func frozenTextIn(t *testing.T, dir string) string {
	t.Helper()
	folder, err := lockfile.Open(t.Context(), filepath.Join(dir, "frozen"))
	if err != nil {
		t.Fatal(err)
	}
	return lockfile.Format(folder.Contract).Join()
}

// retiring returns a frozen project in which every package has since lost a
// field, with its frozen text now and after a freeze.
func retiring(t *testing.T) (dir, before, after string) {
	dir = t.TempDir()
	write := func(member string) {
		for i := range 40 {
			const format = `syntax = "proto3"; package p%d; message M { string %s = 1; %s }`
			name := strings.Repeat("n", 1+100*i) // Each file is larger than the last.
			save(t, dir, fmt.Sprint(i, ".proto"), fmt.Sprintf(format, i, name, member))
		}
	}
	write("string note = 2;")
	wantRun(t, dir, 0, []string{"freeze"})
	write("")
	done := copyOf(t, dir)
	wantRun(t, done, 0, retire)
	return dir, frozenTextIn(t, dir), frozenTextIn(t, done)
}

var retire = []string{"freeze", "--no-cache", "--accept", "all", "--reason", "unused"}

func wantFinished(t *testing.T, dir, after string) {
	t.Helper()
	wantRun(t, dir, 0, retire)
	wantOnly(t, dir, after)
}

// wantOnly checks that the frozen folder has a contract, and nothing else.
func wantOnly(t *testing.T, dir, text string) {
	t.Helper()
	if frozenTextIn(t, dir) != text {
		t.Error("the frozen contract is not the one that was expected")
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "frozen", ".*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestASignalDuringAFreezeLosesNothing(t *testing.T) {
	project, before, after := retiring(t)
	for _, s := range stages {
		t.Run("kill when "+s.name, func(t *testing.T) {
			dir, freeze := stoppedFreeze(t, project, s, retire...)
			freeze.signal(syscall.SIGKILL)
			freeze.wait(0)
			if freeze.status.Signal() != syscall.SIGKILL || !s.isReached(dir) {
				t.Fatalf("the freeze went on, and ended with the status %#x", freeze.status)
			}
			want := before
			if s.committed {
				want = after
			}
			if got := frozenTextIn(t, dir); got != want {
				t.Errorf("the contract is the old one: %t, or the new one: %t", got == before, got == after)
			}
			wantFinished(t, dir, after) // This would wait for ever on a stale lock.
		})
		t.Run("interrupt when "+s.name, func(t *testing.T) {
			dir, freeze := stoppedFreeze(t, project, s, retire...)
			freeze.signal(syscall.SIGINT)
			freeze.signal(syscall.SIGCONT)
			freeze.wait(0)
			if freeze.status.ExitStatus() != 0 {
				t.Errorf("a write that has begun should finish, but the status is %#x", freeze.status)
			}
			wantOnly(t, dir, after)
		})
	}
}

func TestAFailedWriteLosesNothing(t *testing.T) {
	dir, before, after := retiring(t)
	// As on a full disk, the small files are written and a later one is cut short.
	limited := []string{"-c", `ulimit -f 2 && exec wirefreeze "$@"`, "sh"}
	cmd := exec.CommandContext(t.Context(), "sh", append(limited, retire...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "cannot write the frozen contract") {
		t.Errorf("it ended with %v after:\n%s", err, out)
	}
	if frozenTextIn(t, dir) != before {
		t.Error("the contract has changed")
	}
	wantFinished(t, dir, after)
}

func TestWatchChecksAgainOnSave(t *testing.T) {
	dir := sourceFolder(t, servedShop)
	out := &servicekit.Log{}
	wantRun(t, dir, 0, []string{"freeze"})
	cmd := exec.CommandContext(t.Context(), "wirefreeze", "check", "--watch", "--report", "json=report.json")
	cmd.Dir = dir
	cmd.Stdout = out
	cmd.Stderr = out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	seen := 0
	await := func(text string) {
		t.Helper()
		servicekit.Eventually(t, text, func() bool {
			_, rest, found := strings.Cut(out.String()[seen:], text)
			return found && strings.Contains(rest, "Watching")
		})
		seen = len(out.String())
	}
	await("Passed")
	save(t, dir, "shop.proto", strings.Replace(servedShop, "total = 1", "total = 2", 1))
	await("total = 2; extensions") // The excerpt is of the file as it is now.
	save(t, dir, "shop.proto", "message {")
	await("syntax error")
	save(t, dir, "shop.proto", servedShop)
	await("Passed")
	if err := os.Mkdir(filepath.Join(dir, "new"), 0o777); err != nil {
		t.Fatal(err)
	}
	save(t, dir, "new/more.proto", `syntax = "proto3"; message More {}`)
	await("More was added")
	wantRun(t, dir, 0, []string{"freeze"})
	await("Passed")
	if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil || strings.Count(out.String(), "Watching") > 12 {
		t.Errorf("it ended with %v after:\n%s", err, out)
	}
}
