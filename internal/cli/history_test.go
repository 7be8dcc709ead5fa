package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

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
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		if len(cells) < 5 || exitCodes[cells[2]] == nil {
			t.Fatalf("cannot read the row %q", row)
		}
		commit, label, subject := cells[0], cells[2], cells[4]
		seen[label] = true
		t.Run(label+"/"+commit, func(t *testing.T) {
			t.Chdir(filepath.Join(history, commit))
			var stdout, stderr strings.Builder
			code := cli.Run(t.Context(), []string{"diff", "old", "new", "-I", "deps", "--format=json"}, &stdout, &stderr)
			if !slices.Contains(exitCodes[label], code) {
				t.Fatalf("exited with %d, want one of %v:\n%s%.4000s", code, exitCodes[label], &stderr, &stdout)
			}
			var report api.Report
			if err := protojson.Unmarshal([]byte(stdout.String()), &report); err != nil {
				t.Fatal(err)
			}
			named := false
			for _, f := range report.GetFindings() {
				named = named || f.GetSubject() == subject && f.GetVerdict() == api.Verdict_VERDICT_BREAKING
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

func wantProof(t *testing.T, f *api.Finding) {
	t.Helper()
	switch reason := f.GetNoWitnessReason(); {
	case reason == witness.Unexplained, strings.Contains(reason, "cannot load"):
		t.Errorf("%s: %s", f.GetTitle(), reason)
	case f.GetVerdict() != api.Verdict_VERDICT_SAFE && reason == "" && len(f.GetWitnesses()) == 0 && f.GetCall() == nil:
		t.Errorf("%s: no witness, call or reason", f.GetTitle())
	}
}
