package cache_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/cache"
	"github.com/wirefreeze/wirefreeze/internal/parse"
)

func source(n int) []byte {
	return fmt.Appendf(nil, `syntax = "proto3"; message M%d { string id = %[1]d; } enum E { ZERO = 0; }`, n+1)
}

// use reduces the files from first to last, as one run would, and returns how
// many it had to parse. Whatever the cache holds, each result must be the parser's.
func use(t *testing.T, dir, project string, maxSize, first, last int) (parsed int) {
	pack := cache.Open(dir, project, maxSize)
	for n := first; n <= last; n++ {
		name := fmt.Sprint(project, n, ".proto")
		got, err := pack.Reduce(name, source(n), func(name string, data []byte) (*parse.File, error) {
			parsed++
			return load.ReduceFile(name, data)
		})
		want, wantErr := load.ReduceFile(name, source(n))
		if err != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v (%v), want %+v (%v)", name, got, err, want, wantErr)
		}
	}
	pack.Save()
	return parsed
}

// packs returns the paths of the packs in a folder, and their size together.
func packs(t *testing.T, dir string) (names []string, size int) {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, "*pack"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			t.Fatal(err)
		}
		size += int(info.Size())
	}
	return names, size
}

func TestOnlyNewContentIsParsed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "there")
	for i, run := range []struct{ first, last, parsed int }{{0, 9, 10}, {0, 9, 0}, {1, 10, 1}, {0, 10, 0}} {
		if parsed := use(t, dir, "p", cache.MaxSize, run.first, run.last); parsed != run.parsed {
			t.Errorf("run %d parsed %d files, want %d", i, parsed, run.parsed)
		}
	}
}

func TestDamageOnlyCostsTimeAndHeals(t *testing.T) {
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	use(t, dir, "p", cache.MaxSize, 0, 4)
	names, size := packs(t, dir)
	for round := range 300 {
		data, err := os.ReadFile(names[0])
		if err != nil {
			t.Fatal(err)
		}
		if at := random.IntN(size); round%3 == 0 {
			data = data[:at]
		} else {
			data[at] ^= 1 << random.IntN(8)
		}
		if err := os.WriteFile(names[0], data, 0o600); err != nil {
			t.Fatal(err)
		}
		first := use(t, dir, "p", cache.MaxSize, 0, 4)
		second := use(t, dir, "p", cache.MaxSize, 0, 4)
		if first == 0 || second != 0 {
			t.Fatalf("after damage %d, the runs parsed %d and %d files", round, first, second)
		}
		if err := os.Remove(names[0]); err != nil {
			t.Fatal(err)
		}
		use(t, dir, "p", cache.MaxSize, 0, 4)
	}
}

func TestACacheThatCannotBeWrittenOnlyCostsTime(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file") // Unlike a folder's mode, this also stops root.
	if err := os.WriteFile(file, nil, 0o400); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if parsed := use(t, file, "p", cache.MaxSize, 0, 2); parsed != 3 {
			t.Errorf("parsed %d files, want 3", parsed)
		}
	}
}

func TestRunsMayShareAPack(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for i := range 16 {
		runs.Go(func() {
			for round := range 5 {
				use(t, dir, "p", 3000, i+round, i+round+10)
			}
		})
	}
	runs.Wait()
	use(t, dir, "p", 3000, 0, 10)
	if parsed := use(t, dir, "p", 3000, 0, 10); parsed != 0 {
		t.Errorf("afterwards a warm run parsed %d files", parsed)
	}
}

func TestItsSizeIsBounded(t *testing.T) {
	const limit = 3000
	dir := t.TempDir()
	other := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(other, []byte(strings.Repeat("x", 2*limit)), 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range 40 {
		use(t, dir, fmt.Sprint("p", i%8), limit, 10*i, 10*i+9)
		if names, size := packs(t, dir); size > limit || len(names) == 0 {
			t.Fatalf("%d packs hold %d bytes", len(names), size)
		}
	}
	if _, err := os.Stat(other); err != nil {
		t.Errorf("a file that is no pack is gone: %v", err)
	}
}
