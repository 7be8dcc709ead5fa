package lockfile_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func lock(t *testing.T, dir string) (unlock func()) {
	t.Helper()
	unlock, err := lockfile.Lock(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return unlock
}

func TestAWriterStopsWaitingWhenItIsCancelled(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "frozen")
	defer lock(t, dir)()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := lockfile.Lock(ctx, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestALockWithoutASaveLeavesNothing(t *testing.T) {
	top := t.TempDir()
	lock(t, filepath.Join(top, "api", "frozen"))()
	expect(t, top, shape.NewContract())
}

func TestWritersTakeTurnsAtAFolderThatComesAndGoes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "frozen")
	var inside atomic.Int32
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 200 {
				unlock, err := lockfile.Lock(t.Context(), dir)
				if err != nil {
					t.Error(err)
					return
				}
				if inside.Add(1) != 1 {
					t.Error("two writers hold the lock")
				}
				if _, err := os.Stat(dir); err != nil {
					t.Error(err)
				}
				inside.Add(-1)
				unlock()
			}
		})
	}
	writers.Wait()
}

func TestAReaderSeesOneWholeContract(t *testing.T) {
	// The two differ in every file, and each has a file that the other lacks.
	var versions []*shape.Contract
	isWhole := map[string]bool{}
	for version := range 2 {
		var texts []string
		for i := range 20 {
			texts = append(texts, frozenText(fmt.Sprint("p", i+version), fmt.Sprint("V", version)))
		}
		versions = append(versions, contractOf(t, texts...))
		isWhole[lockfile.Format(versions[version]).Join()] = true
	}
	dir := t.TempDir()
	save(t, dir, versions[1])

	var reader sync.WaitGroup
	var done atomic.Bool
	defer reader.Wait()
	defer done.Store(true)
	reader.Go(func() {
		for !done.Load() {
			folder, err := lockfile.Open(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			if text := lockfile.Format(folder.Contract).Join(); !isWhole[text] {
				t.Errorf("the reader saw a mixture:\n%s", text)
				return
			}
		}
	})
	for i := range 60 {
		save(t, dir, versions[i%2])
	}
}
