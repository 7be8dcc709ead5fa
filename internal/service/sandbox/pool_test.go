package sandbox_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/service/sandbox"
)

const childCommand, mishapMark = "child", "mishap:"

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != childCommand {
		os.Exit(m.Run())
	}
	// A child that got the environment fails every test.
	if os.Getenv("PATH") != "" || sandbox.Serve(mishaps{os.Stdin}, os.Stdout) != nil {
		os.Exit(1)
	}
}

// mishaps makes a real child fail as no known source does, when an upload says how.
type mishaps struct{ io.Reader }

func (m mishaps) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	switch text := string(data[:n]); {
	case strings.Contains(text, mishapMark+"overflow"):
		debug.SetMaxStack(1 << 20)
		os.Exit(overflow(0))
	case strings.Contains(text, mishapMark+"hang"):
		time.Sleep(time.Hour)
	}
	return n, err
}

func overflow(depth int) int {
	if depth < 0 {
		return 0
	}
	return overflow(depth+1) + 1
}

func newPool(t *testing.T, program string, limit time.Duration) *sandbox.Pool {
	pool := sandbox.NewPool([]string{program, childCommand}, 1, sandbox.Limits{Time: limit, Memory: 1 << 30})
	t.Cleanup(pool.Close)
	return pool
}

func upload(comment string) sandbox.Upload {
	text := `syntax = "proto3"; message A {} // ` + comment
	return sandbox.Upload{Files: []sandbox.File{{Path: "a.proto", Text: text}}}
}

func wantWorking(t *testing.T, pool *sandbox.Pool) {
	t.Helper()
	if text, err := pool.Reduce(t.Context(), upload("")); err != nil || !strings.Contains(text, "message A\n") {
		t.Fatalf("got %q: %v", text, err)
	}
}

func TestACrashCostsOneUpload(t *testing.T) {
	pool := newPool(t, os.Args[0], time.Minute)
	for range 2 { // In a new child, and in one that has worked.
		_, err := pool.Reduce(t.Context(), upload(mishapMark+"overflow"))
		if !errors.Is(err, sandbox.Fault("the parser crashed on these sources")) {
			t.Errorf("got %v", err)
		}
		wantWorking(t, pool)
	}
}

func TestAChildThatHangsIsEnded(t *testing.T) {
	const brief = 100 * time.Millisecond
	_, err := newPool(t, os.Args[0], brief).Reduce(t.Context(), upload(mishapMark+"hang"))
	if _, ok := errors.AsType[sandbox.Exhausted](err); !ok {
		t.Errorf("past the limit, got %v", err)
	}

	pool := newPool(t, os.Args[0], time.Minute)
	ctx, cancel := context.WithTimeout(t.Context(), brief)
	defer cancel()
	if _, err := pool.Reduce(ctx, upload(mishapMark+"hang")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the caller's deadline, got %v", err)
	}
	wantWorking(t, pool)
}

func TestAChildThatCannotStartIsNoFaultOfTheUpload(t *testing.T) {
	pool := newPool(t, filepath.Join(t.TempDir(), "absent"), time.Minute)
	for range 2 {
		if _, err := pool.Reduce(t.Context(), upload("")); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	}
}
