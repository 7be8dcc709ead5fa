package gate_test

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// freeze accepts every change in scope, and returns what a frozen folder then reads as.
func freeze(t *testing.T, frozen, current *shape.Contract, scope shape.Scope) *shape.Contract {
	t.Helper()
	acceptAll := func(gate.Ruling) (string, bool) { return "intended", true }
	check := gate.Check{Purpose: gate.Freezing, Frozen: frozen, Current: current, Scope: scope, Accept: acceptAll}
	next, written := decide(t, check).Next()
	texts := lockfile.Format(frozen)
	maps.DeleteFunc(texts, func(pkg shape.Name, _ string) bool { return written.Has(pkg) })
	for pkg, text := range lockfile.Format(next) {
		if written.Has(pkg) {
			texts[pkg] = text
		}
	}
	saved, err := texts.Contract(t.Context())
	if err != nil {
		t.Fatalf("--package %v writes what cannot be read: %v", scope, err)
	}
	return saved
}

// wantPackageByPackage freezes one package after another. Each freeze must satisfy
// its own check, and must not swallow a break that it did not report.
func wantPackageByPackage(t *testing.T, frozen, current *shape.Contract) {
	t.Helper()
	packages := frozen.Packages()
	maps.Copy(packages, current.Packages())
	unreported := map[shape.Name]bool{}
	for _, r := range decide(t, gate.Check{Frozen: frozen, Current: current}).ToAccept {
		unreported[r.Subject] = r.Verdict == compat.Breaking
	}
	for _, pkg := range slices.Sorted(maps.Keys(packages)) {
		scope := shape.Scope{shape.Pattern(pkg)}
		if gate.RequirePackages(scope, frozen, current) != nil {
			continue // It went with the last type that reached it.
		}
		for _, r := range decide(t, gate.Check{Frozen: frozen, Current: current, Scope: scope}).ToAccept {
			delete(unreported, r.Subject)
		}
		frozen = freeze(t, frozen, current, scope)
		if gate.RequirePackages(scope, frozen, current) != nil {
			continue
		}
		for _, r := range decide(t, gate.Check{Frozen: frozen, Current: current, Scope: scope}).Rulings {
			t.Errorf("after freezing %s, its check finds that %s %s", pkg, r.Subject, r.Title)
		}
	}
	for _, r := range decide(t, gate.Check{Frozen: frozen, Current: current}).ToAccept {
		t.Errorf("after freezing every package, a check finds that %s %s", r.Subject, r.Title)
	}
	for subject, isBreaking := range unreported {
		if isBreaking {
			t.Errorf("the break in %s was frozen, and no check reported it", subject)
		}
	}
}

func TestEveryCaseCanBeFrozenPackageByPackage(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		wantPackageByPackage(t, testkit.Load(t, c.Dir, "old"), testkit.Load(t, c.Dir, "new"))
	})
}

func TestCorpusCommitsCanBeFrozenPackageByPackage(t *testing.T) {
	commits, err := filepath.Glob(filepath.Join(testkit.Corpus(t, "history"), "*", "new"))
	if err != nil || len(commits) == 0 {
		t.Fatalf("found no commits: %v", err)
	}
	for _, newTree := range commits {
		dir := filepath.Dir(newTree)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			p, err := project.Open(project.Options{Dir: dir, Include: []string{"deps"}})
			if err != nil {
				t.Fatal(err)
			}
			before, oldErr := p.Load(t.Context(), "old")
			after, newErr := p.Load(t.Context(), "new")
			if err := errors.Join(oldErr, newErr); err != nil {
				t.Fatal(err)
			}
			wantPackageByPackage(t, before, after)
		})
	}
}
