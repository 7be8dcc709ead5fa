//go:build unix

package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// stage is a point in the write, told by what is in the frozen folder.
type stage struct {
	name string
	// present matches something at this stage. absent, if set, matches nothing.
	present string
	absent  string
	// committed is set once readers are to see the new contract.
	committed bool
}

var stages = []stage{
	{name: "staging has begun", present: ".staging-*"},
	{name: "files are staged", present: ".staging-*/p2*"},
	{name: "files are pending", present: ".pending/*", committed: true},
	{name: "some files have moved", present: ".pending/*", absent: ".pending/p0.wire", committed: true},
}

func (s stage) isReached(dir string) bool {
	matches := func(pattern string) bool {
		found, _ := filepath.Glob(filepath.Join(dir, "frozen", pattern)) // Only a malformed pattern fails.
		return len(found) > 0
	}
	return matches(s.present) && (s.absent == "" || !matches(s.absent))
}

// child is a run of the command that a test can stop and continue.
type child struct {
	t       *testing.T
	process *os.Process
	ended   bool
	status  syscall.WaitStatus
}

func startChild(t *testing.T, dir string, args ...string) *child {
	t.Helper()
	cmd := exec.Command("wirefreeze", args...)
	cmd.Dir = dir
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c := &child{t: t, process: cmd.Process}
	t.Cleanup(func() {
		if !c.ended {
			c.signal(syscall.SIGKILL)
			c.wait(0)
		}
		_ = c.process.Release()
	})
	return c
}

func (c *child) signal(signal syscall.Signal) {
	if err := c.process.Signal(signal); err != nil {
		c.t.Fatal(err)
	}
}

// wait takes the options of wait4, which unlike exec.Cmd can report a stop.
func (c *child) wait(options int) {
	pid, err := syscall.Wait4(c.process.Pid, &c.status, options, nil)
	switch {
	case errors.Is(err, syscall.EINTR):
		c.wait(options)
	case err != nil:
		c.t.Fatal(err)
	default:
		c.ended = pid != 0 && (c.status.Exited() || c.status.Signaled())
	}
}

// stopAt reports whether the child is now stopped at a stage. If not, it has ended.
func (c *child) stopAt(dir string, s stage) bool {
	for ; !c.ended; c.wait(syscall.WNOHANG) {
		if !s.isReached(dir) {
			continue
		}
		c.signal(syscall.SIGSTOP)
		c.wait(syscall.WUNTRACED)
		if c.ended {
			return false
		}
		if s.isReached(dir) { // A stopped process cannot move on, so this look is certain.
			return true
		}
		c.signal(syscall.SIGCONT)
	}
	return false
}

// stoppedFreeze returns a copy of a project, with a freeze that is stopped at a
// stage. A freeze can slip past, so it takes several tries.
func stoppedFreeze(t *testing.T, project string, s stage, args ...string) (dir string, freeze *child) {
	t.Helper()
	const tries = 300
	for range tries {
		dir = copyOf(t, project)
		freeze = startChild(t, dir, args...)
		if freeze.stopAt(dir, s) {
			return dir, freeze
		}
		if freeze.status.ExitStatus() != 0 {
			t.Fatalf("the freeze ended with the status %#x", freeze.status)
		}
	}
	t.Fatalf("none of %d freezes could be stopped when %s", tries, s.name)
	return "", nil
}
