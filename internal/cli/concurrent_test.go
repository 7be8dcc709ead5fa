//go:build unix

package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/cli"
)

func TestFreezesAtOnceKeepEachOthersFiles(t *testing.T) {
	project, _, after := retiring(t)
	unfrozen := copyOf(t, project)
	if err := os.RemoveAll(filepath.Join(unfrozen, "frozen")); err != nil {
		t.Fatal(err)
	}
	alone := copyOf(t, unfrozen)
	wantRun(t, alone, 0, []string{"freeze"})

	committed := copyOf(t, project)
	const commit = "git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm first"
	setup := exec.CommandContext(t.Context(), "sh", "-c", commit)
	setup.Dir = committed
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	for _, test := range []struct {
		name, dir, want string
		flags           []string
	}{
		{name: "first", dir: unfrozen, want: frozenTextIn(t, alone)},
		{name: "later", dir: project, want: after},
		{name: "from a base", dir: committed, want: after, flags: []string{"--base", "HEAD"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var freezes sync.WaitGroup
			for lastDigit := range 10 {
				scope := []string{"--package", fmt.Sprint("p*", lastDigit)}
				cmd := exec.CommandContext(t.Context(), "wirefreeze", slices.Concat(retire, scope, test.flags)...)
				cmd.Dir = test.dir
				freezes.Go(func() {
					if out, err := cmd.CombinedOutput(); err != nil {
						t.Errorf("%v: %v\n%s", scope, err, out)
					}
				})
			}
			freezes.Wait()
			wantOnly(t, test.dir, test.want)
		})
	}
}

func TestOnlyWritersWaitForAFreeze(t *testing.T) {
	project, _, after := retiring(t)
	dir, first := stoppedFreeze(t, project, stages[len(stages)-1], retire...)
	wantRun(t, dir, 0, []string{"check"})
	wantRun(t, dir, 0, []string{"diff", "frozen", ".", "--fail-on", "any"})

	// The first freeze stays stopped, so the second can end only by its interruption.
	t.Chdir(dir)
	ctx, interrupt := context.WithCancel(t.Context())
	defer time.AfterFunc(time.Second, interrupt).Stop()
	var stderr strings.Builder
	if code := cli.Run(ctx, retire, io.Discard, &stderr); code != 2 || stderr.String() != "error: interrupted\n" {
		t.Errorf("the second freeze exited with %d after:\n%s", code, &stderr)
	}

	first.signal(syscall.SIGCONT)
	first.wait(0)
	if first.status.ExitStatus() != 0 {
		t.Errorf("the first freeze ended with the status %#x", first.status)
	}
	wantOnly(t, dir, after)
}
