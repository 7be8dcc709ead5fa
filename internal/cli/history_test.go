package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/cli"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/witness"
)

func TestCorpusHistory(t *testing.T) {
	history := testkit.Corpus(t, "history")
	index, err := os.ReadFile(filepath.Join(history, "index.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	exitCodes := map[string][]int{"breaking": {1}, "safe": {0}, "unlabelled": {0, 1}}
	seen := map[string]bool{}
	rows := strings.Split(strings.TrimSpace(string(index)), "\n")
	for _, row := range rows[1:] { // The first row is the heading.
		cells := strings.Split(row, "\t")
		if len(cells) < 5 || exitCodes[cells[2]] == nil {
			t.Fatalf("cannot read the row %q", row)
		}
		commit, label, subject := cells[0], cells[2], cells[4]
		seen[label] = true
		t.Run(label+"/"+commit, func(t *testing.T) {
			t.Chdir(filepath.Join(history, commit))
			named := false
			for _, f := range diffOfCommit(t, exitCodes[label]).GetFindings() {
				if f.GetSubject() == subject && f.GetVerdict() == api.Verdict_VERDICT_BREAKING {
					named = true
				}
				wantProof(t, f)
			}
			if label == "breaking" && !named {
				t.Errorf("no breaking finding names %s", subject)
			}
		})
	}
	if len(seen) != len(exitCodes) {
		t.Errorf("the index has only the labels %v", seen)
	}
}

// diffOfCommit compares the two sides of the corpus's commit in the working folder.
func diffOfCommit(t *testing.T, allowedCodes []int) *api.Report {
	t.Helper()
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), []string{"diff", "old", "new", "-I", "deps", "--format=json"}, &stdout, &stderr)
	if !slices.Contains(allowedCodes, code) {
		t.Fatalf("exited with %d, want one of %v:\n%s%.4000s", code, allowedCodes, &stderr, &stdout)
	}
	return parseReport(t, stdout.String())
}

// wantProof requires that a harmful finding has a proof, or a good reason for having none.
func wantProof(t *testing.T, f *api.Finding) {
	t.Helper()
	reason := f.GetNoWitnessReason()
	isHarmful := f.GetVerdict() != api.Verdict_VERDICT_SAFE
	hasProof := len(f.GetWitnesses()) > 0 || f.GetCall() != nil
	switch {
	case reason == witness.Unexplained, strings.Contains(reason, "cannot load"):
		t.Errorf("%s: %s", f.GetTitle(), reason)
	case isHarmful && !hasProof && reason == "":
		t.Errorf("%s: no witness, call or reason", f.GetTitle())
	}
}
