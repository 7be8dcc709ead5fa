// Package oracle_test holds the rules to the real runtime, on random changes to
// random schemas. docs/architecture.md describes the method.
package oracle_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/witness"
)

const quickRun = 2000

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first change; each further change takes the next")
	changes   = flag.Int("changes", quickRun, "how many changes to test")
	failures  = flag.Int("failures", 5, "how many failed changes to print before stopping")
)

// change is two versions of a schema. All of it follows from its seed.
type change struct {
	dice
	seed uint64
	// ancestor, if set, was frozen before old was.
	ancestor, old, new *schema
	mutations          []string
}

func newChange(seed uint64) change {
	c := change{dice: dice{rand.New(rand.NewPCG(seed, 0))}, seed: seed}
	c.old = generate(c.dice)
	if c.oneIn(5) {
		c.ancestor = c.old
		c.old = retire(c.dice, c.ancestor)
	}
	c.new = c.old
	// Mostly one, since a harmful mutation hides a wrong verdict on another.
	for range pick(c.dice, 1, 1, 2, 3) {
		var name string
		c.new, name = mutate(c.dice, c.new, mutations)
		c.mutations = append(c.mutations, name)
	}
	return c
}

// String returns the change in the form of the files in testdata/cases.
func (c change) String() string {
	comment := fmt.Sprintf("From -seed %d -changes 1 (%s).\n", c.seed, strings.Join(c.mutations, "; "))
	archive := &txtar.Archive{Comment: []byte(comment)}
	add := func(folder string, s *schema) {
		archive.Files = append(archive.Files, txtar.File{Name: folder + "/" + fileName, Data: []byte(s.text())})
	}
	if c.ancestor != nil {
		add("ancestor", c.ancestor)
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

func (t *trial) run() {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	before := must(compile(t, t.old))
	if t.ancestor != nil {
		before = testkit.Compare(t, must(compile(t, t.ancestor)), before).Next(nil)
	}
	result := testkit.Compare(t, before, must(compile(t, t.new)))
	t.seen["syntax "+string(t.old.syntax)]++
	for _, name := range t.mutations {
		t.seen["mutation: "+name]++
	}
	oldPeer, newPeer := must(newPeer(t.old)), must(newPeer(t.new))
	t.checkSafe(result.Findings, compat.OldToNew, oldPeer, newPeer)
	t.checkSafe(result.Findings, compat.NewToOld, newPeer, oldPeer)
	t.checkProofs(result, oldPeer, newPeer)
	t.checkCalls(result.Findings)
}

// checkCalls requires a breaking finding about an rpc that can no longer be called.
func (t *trial) checkCalls(findings []*compat.Finding) {
	name := failedCall(t.old, t.new)
	breaksIt := func(f *compat.Finding) bool {
		return strings.HasSuffix(string(f.Subject), name) && f.Impact.On(compat.Binary) == compat.Breaking
	}
	if name != "" && !slices.ContainsFunc(findings, breaksIt) {
		t.Errorf("a call of %s fails, and no finding on it is breaking", name)
	}
}

// checkSafe holds each safe verdict in one direction to an exchange of messages.
func (t *trial) checkSafe(findings []*compat.Finding, d compat.Direction, writer, reader *peer) {
	for _, e := range compat.AllEncodings() {
		worst := compat.Safe
		for _, f := range findings {
			worst = max(worst, f.Impact[e][d])
		}
		t.seen[fmt.Sprintf("%s, %s: %s", e, d, worst)]++
		// Some harmful changes are exchanged too, to show that the judge can see harm.
		if worst != compat.Safe && !t.oneIn(10) {
			continue
		}
		count, harm := exchange(t.dice, writer, reader, e)
		t.seen["messages exchanged"] += count
		if harm != nil && worst == compat.Safe {
			t.Errorf("%s is safe from %s, but %v", e, d, harm)
		} else if harm != nil {
			t.seen[fmt.Sprintf("harm seen in %s", e)]++
		}
	}
}

// checkProofs holds each risky or breaking finding to its proof.
func (t *trial) checkProofs(result *compat.Result, oldPeer, newPeer *peer) {
	for _, f := range result.Findings {
		t.seen["rule "+string(f.Rule)]++
	}
	// One encoding at a time, so that a witness in one cannot cover for another.
	for _, e := range compat.AllEncodings() {
		for _, f := range testkit.Report(t, result, compat.Encodings{e}, len(result.Findings)).GetFindings() {
			switch reason := f.GetNoWitnessReason(); {
			case f.GetVerdict() == api.Verdict_VERDICT_SAFE:
			case f.GetCall() != nil:
				t.seen["proved by a call"]++
			case f.GetWitnesses() != nil:
				t.seen["proved by witnesses"]++
			case reason == "" || reason == witness.Unexplained || strings.Contains(reason, "cannot load"):
				t.Errorf("%s has no proof in %s: %s. %s", f.GetRule(), e, f.GetTitle(), reason)
			default:
				t.seen["explained by a reason"]++
			}
			for _, w := range f.GetWitnesses() {
				if w.GetDirection() == api.Direction_DIRECTION_OLD_TO_NEW {
					testkit.CheckWitness(t, w, oldPeer.files, newPeer.files)
				} else {
					testkit.CheckWitness(t, w, newPeer.files, oldPeer.files)
				}
			}
		}
	}
}

func TestRulesAgreeWithTheRuntime(t *testing.T) {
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
		return *firstSeed + uint64(next-1), next <= *changes && failed < *failures
	}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			current := &trial{}
			for seed, ok := advance(current); ok; seed, ok = advance(current) {
				current = &trial{TB: t, change: newChange(seed), seen: map[string]int{}}
				current.run()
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
	for _, what := range mustOccur() {
		if seen[what] == 0 {
			t.Errorf("never occurred: %s", what)
		}
	}
}

func mustOccur() []string {
	list := []string{"proved by a call", "proved by witnesses", "explained by a reason"}
	for _, s := range syntaxes {
		list = append(list, "syntax "+string(s))
	}
	for _, m := range mutations {
		list = append(list, "mutation: "+m.name)
	}
	for _, e := range compat.AllEncodings() {
		list = append(list, fmt.Sprintf("harm seen in %s", e))
		for _, d := range []compat.Direction{compat.OldToNew, compat.NewToOld} {
			for _, v := range []compat.Verdict{compat.Safe, compat.Risky, compat.Breaking} {
				list = append(list, fmt.Sprintf("%s, %s: %s", e, d, v))
			}
		}
	}
	// The Go runtime has no MessageSet, and the others are about imports and history, not bytes.
	beyond := []compat.Rule{
		compat.MessageSetChanged,
		compat.TypeOriginChanged,
		compat.TypeTurnedExternal,
		compat.MemoryDropped,
		compat.RPCUnserved,
	}
	for _, entry := range compat.Catalogue() {
		if !slices.Contains(beyond, entry.Rule) {
			list = append(list, "rule "+string(entry.Rule))
		}
	}
	return list
}

// A contradiction on a schema that no compiler accepts would prove nothing.
func TestGeneratedSchemasAreLegal(t *testing.T) {
	const sample = 60
	for seed := range uint64(sample) {
		c := newChange(*firstSeed + seed)
		dir := testkit.Extract(t, &txtar.Archive{Files: []txtar.File{{Name: fileName, Data: []byte(c.new.text())}}})
		if _, objections := testkit.Reference(t, dir, []string{fileName}); objections != nil {
			t.Fatalf("the full compiler objects: %q\n%s", objections, c)
		}
	}
}
