package oracle_test

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const quickRun = 2000

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first change; each further change takes the next")
	changes   = flag.Int("changes", quickRun, "how many changes, and how many histories, to test")
	failures  = flag.Int("failures", 5, "how many failed changes to print before stopping")
)

// change is two versions of a schema. All of it follows from its seed.
type change struct {
	dice
	seed uint64
	// past has the versions that were frozen before old was, oldest first.
	past      []*schema
	old, new  *schema
	mutations []string
	// lastEdits counts the mutations between old and new.
	lastEdits int
}

// versions returns them all, oldest first.
func (c change) versions() []*schema { return append(slices.Clip(c.past), c.old, c.new) }

// String returns the change in the form of the files in testdata/cases.
func (c change) String() string {
	comment := fmt.Sprintf("From -seed %d -changes 1 (%s).\n", c.seed, strings.Join(c.mutations, "; "))
	archive := &txtar.Archive{Comment: []byte(comment)}
	add := func(folder string, s *schema) {
		archive.Files = append(archive.Files, txtar.File{Name: folder + "/" + fileName, Data: []byte(s.text())})
	}
	for i, s := range c.past {
		add(fmt.Sprint("past", i), s)
	}
	add("old", c.old)
	add("new", c.new)
	return string(txtar.Format(archive))
}

// trial is the test of one change. It keeps its errors, to print them with the change.
type trial struct {
	testing.TB
	change
	problems []string
	// seen counts what occurred, so that a run that exercises nothing cannot pass.
	seen map[string]int
}

func (t *trial) Errorf(format string, args ...any) {
	t.problems = append(t.problems, fmt.Sprintf(format, args...))
}

func compile(t testing.TB, s *schema) (*shape.Contract, error) {
	return parse.Compile(t.Context(), parse.Sources{
		Inputs: []string{fileName},
		Load:   func(path string) (*parse.File, error) { return parse.Text(path, s.text()) },
		Locate: func(string, string) (string, bool) { return "", false },
	})
}

// replay freezes each version in turn, through frozen text and with every finding
// accepted. It returns the comparison of each with the one before.
func (t *trial) replay() []*compat.Result {
	var steps []*compat.Result
	versions := t.versions()
	frozen := must(compile(t, versions[0]))
	for _, s := range versions[1:] {
		step := testkit.Compare(t, frozen, must(compile(t, s)))
		steps = append(steps, step)
		frozen = must(lockfile.Parse("frozen.wire", lockfile.Format(step.Next(nil)).Join()))
	}
	for _, name := range t.mutations {
		t.seen["mutation: "+name]++
	}
	return steps
}

func (t *trial) run(check func(*trial)) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	check(t)
}

// runTrials checks the change of each seed. A run of the usual size or more must also
// have seen all that must occur.
func runTrials(t *testing.T, count int, changeOf func(seed uint64) change, check func(*trial), mustOccur []string) {
	t.Helper()
	// The live heap is tiny, so by default the collector would run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	var (
		lock         sync.Mutex
		workers      sync.WaitGroup
		next, failed int
		seen         = map[string]int{}
	)
	// advance records a finished trial, and returns the seed of the next.
	advance := func(done *trial) (seed uint64, ok bool) {
		lock.Lock()
		defer lock.Unlock()
		for what, count := range done.seen {
			seen[what] += count
		}
		if done.problems != nil {
			failed++
			t.Errorf("%s\n%s", strings.Join(done.problems, "\n"), done.change)
		}
		next++
		return *firstSeed + uint64(next-1), next <= count && failed < *failures
	}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			current := &trial{}
			for seed, ok := advance(current); ok; seed, ok = advance(current) {
				current = &trial{TB: t, change: changeOf(seed), seen: map[string]int{}}
				current.run(check)
			}
		})
	}
	workers.Wait()

	if t.Failed() || *changes < quickRun {
		return
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%9d  %s", seen[what], what)
	}
	for _, what := range mustOccur {
		if seen[what] == 0 {
			t.Errorf("never occurred: %s", what)
		}
	}
}
