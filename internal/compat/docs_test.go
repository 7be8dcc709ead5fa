package compat_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the rule table in docs/rules.md")

func TestDocsListTheCatalogue(t *testing.T) {
	const head = "| Rule | Change | Verdict |\n| --- | --- | --- |\n"
	var want strings.Builder
	for _, doc := range compat.Catalogue() {
		fmt.Fprintf(&want, "| `%s` | %s | %s |\n", doc.Rule, doc.Summary, doc.Verdicts)
	}
	path := filepath.Join(testkit.Root(), "docs", "rules.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	above, rest, _ := strings.Cut(string(page), head)
	table, below, _ := strings.Cut(rest, "\n\n")
	if *update {
		if err := os.WriteFile(path, []byte(above+head+want.String()+"\n"+below), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if table+"\n" != want.String() {
		t.Error("docs/rules.md differs from the catalogue: run go test ./internal/compat -update")
	}
}
