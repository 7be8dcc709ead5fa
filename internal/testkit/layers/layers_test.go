// Package layers_test holds the packages to the one direction in which they may
// import each other. docs/architecture.md describes the layers.
package layers_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/wirefreeze/wirefreeze"

// A package may import only packages of lower layers.
var layers = [][]string{
	{"internal/shape", "internal/plumbing/textfile", "internal/plumbing/parallel", "internal/plumbing/memo", "internal/cli/watch", "internal/api/gen", "internal/api/gen/wirefreeze/v1", "internal/testkit/layers", "internal/testkit/oracle"},
	{"internal/api/gen/wirefreeze/v1/wirefreezev1connect", "internal/compat", "internal/lockfile", "internal/parse", "internal/witness/rebuild", "internal/plumbing/yamlfile", "internal/load/reflection"},
	{"internal/gate", "internal/load/source", "internal/witness", "internal/load/cache", "internal/service/store", "internal/api/client"},
	{"internal/project/config", "internal/service/fleet", "internal/load/git", "internal/report"},
	{"internal/load", "internal/page", "internal/witness/rebuild/export"},
	{"internal/service/sandbox", "internal/project/history", ""},
	{"server"},
	{"internal/cli"},
	{"cmd/wirefreeze", "scripts/bench"},
	{"internal/testkit"},
	{"internal/testkit/servicekit"},
}

// confined lists, for a library, the only packages that may import it.
var confined = map[string][]string{
	"github.com/bufbuild/protocompile": {"internal/parse", "internal/testkit"},
	"database/sql":                     {"internal/service/store", "internal/testkit/servicekit"},
	"github.com/spf13/cobra":           {"internal/cli"},
}

// pure packages import no library and do no input or output.
var pure = []string{"internal/shape", "internal/compat", "internal/gate"}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) })
}

func local(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, module)
	return strings.TrimPrefix(rest, "/"), ok
}

func violations(path string, imports []string) (found []string) {
	pkg, _ := local(path)
	if layerOf(pkg) < 0 {
		return []string{fmt.Sprintf("%s has no layer", pkg)}
	}
	for _, imported := range imports {
		top, _, _ := strings.Cut(imported, "/")
		target, isLocal := local(imported)
		allowed := !isLocal || layerOf(target) < layerOf(pkg)
		if !isLocal && slices.Contains(pure, pkg) && (strings.Contains(top, ".") || top == "os" || top == "net") {
			allowed = false
		}
		for library, users := range confined {
			allowed = allowed && (!strings.HasPrefix(imported, library) || slices.Contains(users, pkg))
		}
		if !allowed {
			found = append(found, fmt.Sprintf("%s must not import %s", pkg, imported))
		}
	}
	return found
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(listing), module+"/cmd/wirefreeze ") {
		t.Fatalf("the listing lacks the command:\n%s", listing)
	}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		for _, violation := range violations(words[0], words[1:]) {
			t.Error(violation)
		}
	}
}

func TestTheRuleFailsWhenBroken(t *testing.T) {
	for _, edge := range [][2]string{
		{"internal/compat", module + "/internal/cli"},
		{"internal/compat", module + "/internal/parse"},
		{"internal/cli", module + "/internal/testkit"},
		{"internal/compat", "os"},
		{"internal/shape", "google.golang.org/protobuf/proto"},
		{"internal/load", "github.com/bufbuild/protocompile/experimental/ast"},
	} {
		want := []string{edge[0] + " must not import " + edge[1]}
		if got := violations(module+"/"+edge[0], edge[1:]); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if violations(module+"/internal/unplaced", nil) == nil {
		t.Error("a package without a layer passed")
	}
}
