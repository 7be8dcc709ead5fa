package layers_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const module = "github.com/wirefreeze/wirefreeze"

var update = flag.Bool("update", false, "rewrite the tree in docs/architecture.md")

// walk visits a folder and all below it.
func (n node) walk(parent string, depth int, visit func(dir string, depth int, n node)) {
	dir := path.Join(parent, n.name)
	visit(dir, depth, n)
	for _, child := range n.children {
		child.walk(dir, depth+1, visit)
	}
}

// branchOf returns the place in the tree of a package's branch, or -1.
func branchOf(pkg string) int {
	const generated = "internal/api/gen"
	if strings.HasPrefix(pkg, generated+"/") {
		pkg = generated // The generator chooses its own folders.
	}
	return slices.IndexFunc(tree, func(branch node) bool {
		found := false
		branch.walk("", 0, func(dir string, _ int, _ node) { found = found || dir == pkg })
		return found
	})
}

// local returns the folder of one of the module's packages.
func local(importPath string) (string, bool) {
	rest, ok := strings.CutPrefix(importPath, module)
	return path.Join(".", rest), ok
}

func mayImport(pkg, imported string) bool {
	isPure := slices.Contains(pure, pkg)
	if target, isLocal := local(imported); isLocal {
		return branchOf(target) >= branchOf(pkg) && (!isPure || slices.Contains(pure, target))
	}
	for library, users := range confined {
		if strings.HasPrefix(imported, library) && !slices.Contains(users, pkg) {
			return false
		}
	}
	top, _, _ := strings.Cut(imported, "/")
	isStandard := !strings.Contains(top, ".")
	return !isPure || isStandard && top != "os" && top != "net"
}

func violations(pkg string, imports ...string) (found []string) {
	if branchOf(pkg) < 0 {
		return []string{pkg + " is not in the tree"}
	}
	for _, imported := range imports {
		if !mayImport(pkg, imported) {
			found = append(found, pkg+" must not import "+imported)
		}
	}
	return found
}

func TestImportsRunOneWay(t *testing.T) {
	const format = `{{.ImportPath}} {{join .Imports " "}}`
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(listing), module+"/cmd/wirefreeze ") {
		t.Fatalf("the listing lacks the command:\n%s", listing)
	}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		pkg, _ := local(words[0])
		for _, violation := range violations(pkg, words[1:]...) {
			t.Error(violation)
		}
	}
}

func TestTheRuleFailsWhenBroken(t *testing.T) {
	for _, edge := range []struct{ pkg, imported string }{
		{"internal/compat", module + "/internal/cli"},
		{"internal/compat", module + "/internal/parse"},
		{"internal/cli", module + "/internal/testkit"},
		{"internal/load", module + "/internal/project/config"},
		{"internal/report/html", module + "/internal/service/store"},
		{"internal/compat", "os"},
		{"internal/shape", "google.golang.org/protobuf/proto"},
		{"internal/load", "github.com/bufbuild/protocompile/experimental/ast"},
	} {
		want := []string{edge.pkg + " must not import " + edge.imported}
		if got := violations(edge.pkg, edge.imported); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if violations("internal/load/unplaced") == nil {
		t.Error("a package that is not in the tree passed")
	}
}

func TestTheDocsShowTheTree(t *testing.T) {
	var want strings.Builder
	for _, branch := range tree {
		branch.walk("", 0, func(dir string, depth int, n node) {
			if _, err := os.Stat(filepath.Join(testkit.Root(), dir)); err != nil {
				t.Error(err)
			}
			label := strings.Repeat("    ", depth) + n.name + "/"
			fmt.Fprintln(&want, strings.TrimRight(fmt.Sprintf("%-20s%s", label, n.job), " "))
		})
	}
	name := filepath.Join(testkit.Root(), "docs", "architecture.md")
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	const fence = "```text\n"
	above, rest, _ := strings.Cut(string(page), fence)
	shown, below, _ := strings.Cut(rest, "```\n")
	if *update {
		if err := os.WriteFile(name, []byte(above+fence+want.String()+"```\n"+below), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if shown != want.String() {
		t.Error("docs/architecture.md is out of date: run go test ./internal/testkit/layers -update")
	}
}
