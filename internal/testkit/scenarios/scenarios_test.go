package scenarios_test

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestMain(m *testing.M) { servicekit.Main(m) }

// answer is what a front end says to a check.
type answer struct {
	outcome outcome
	// findings has each one's verdict and rule, and ids their IDs.
	findings, ids []string
	notes         []string
}

// workspace is the working folder of a scenario.
type workspace struct {
	t       *testing.T
	archive string
}

func (w *workspace) apply(e edit) {
	w.t.Helper()
	if e != (edit{}) && strings.Count(w.archive, e.from) != 1 {
		w.t.Fatalf("the sources do not have %q once", e.from)
	}
	w.archive = strings.Replace(w.archive, e.from, e.to, 1)
	for _, file := range txtar.Parse([]byte(w.archive)).Files {
		w.save(file.Name, string(file.Data))
	}
}

func (w *workspace) save(name, text string) {
	w.t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		w.t.Fatal(err)
	}
}

// frozenText returns the frozen folder as the service gives a revision.
func (w *workspace) frozenText() string {
	w.t.Helper()
	names, err := filepath.Glob("frozen/*.wire")
	if err != nil {
		w.t.Fatal(err)
	}
	var texts []string
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			w.t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return strings.Join(texts, "\n")
}

func TestEveryFrontEndGivesTheSameAnswer(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			w := &workspace{t: t, archive: sources}
			remote := service{servicekit.Start(t, servicekit.SQLite(t).Config()), w}
			freezeBoth := func(wantFrozen bool) {
				t.Helper()
				locally, remotely := commandFreezes(t), remote.freezes()
				if locally != wantFrozen || remotely != wantFrozen {
					t.Fatalf("frozen locally: %t, on the service: %t, want %t", locally, remotely, wantFrozen)
				}
				if local, stored := w.frozenText(), remote.frozenText(); local != stored {
					t.Errorf("the folder has:\n%s\nand the service has:\n%s", local, stored)
				}
			}
			w.apply(edit{})
			freezeBoth(true)
			w.save(config.FileName, s.settings)
			isPolicySet := remote.setPolicy()
			if s.frozenEdit != (edit{}) {
				w.apply(s.frozenEdit)
				freezeBoth(true)
			}
			commitAll(t)
			w.apply(s.edit)

			answers := map[string]answer{
				"check":               commandChecks(t),
				"check --base":        commandChecks(t, "--base", "HEAD~1"),
				"Check":               packageChecks(t, ""),
				"CheckWithBase":       packageChecks(t, "HEAD~1"),
				"the service's Check": {outcome: refused},
			}
			if isPolicySet {
				answers["the service's Check"] = remote.checks()
			}
			s.expect(t, answers["check"])
			for name, got := range answers {
				if !reflect.DeepEqual(got, answers["check"]) {
					t.Errorf("%s answers %v, and check %v", name, got, answers["check"])
				}
			}
			if s.want != refused {
				freezeBoth(s.want != failed) // A freeze takes what the check passed.
				s.expectNothingHidden(t)
			}
		})
	}
}

// expectNothingHidden regenerates the frozen files, which only a base sees through.
func (s scenario) expectNothingHidden(t *testing.T) {
	t.Helper()
	if err := os.RemoveAll("frozen"); err != nil {
		t.Fatal(err)
	}
	if !commandFreezes(t) || commandChecks(t).outcome != passed {
		t.Fatal("regenerated frozen files do not pass a plain check")
	}
	byCommand, byPackage := commandChecks(t, "--base", "HEAD~1"), packageChecks(t, "HEAD~1")
	if (byCommand.outcome == failed) != (s.want == failed) || !reflect.DeepEqual(byCommand, byPackage) {
		t.Errorf("after regenerating, check --base answers %v, and CheckWithBase %v", byCommand, byPackage)
	}
}

func (s scenario) expect(t *testing.T, got answer) {
	t.Helper()
	notes := strings.Join(got.notes, "\n")
	hasNote := strings.Contains(notes, s.note) && (s.note == "") == (notes == "")
	if got.outcome != s.want || strings.Join(got.findings, ", ") != s.finding || !hasNote {
		t.Errorf("got %v, want %s with %s and the note %q", got, s.want, cmp.Or(s.finding, "no finding"), s.note)
	}
}
