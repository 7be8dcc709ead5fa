package cli_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/encoding/protojson"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/cli"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const servedShop = `syntax = "proto2"; package shop.v1;
service Shop { rpc Get(Order) returns (Order); rpc Cancel(Cancellation) returns (Order); }
message Order { optional int32 total = 1; extensions 100 to 199; }
message Cancellation { optional string why = 1; }
message OrderPlaced { optional Order order = 1; }
`

// sourceFolder returns a new folder with the text in shop.proto. Further files
// may follow in txtar form.
func sourceFolder(t *testing.T, sources string) string {
	return testkit.Extract(t, txtar.Parse([]byte("-- shop.proto --\n"+sources)))
}

// run runs the command in this process, and returns all its output. The command
// must exit with the wanted code.
func run(t *testing.T, want int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if code := cli.Run(t.Context(), args, &out, &out); code != want {
		t.Fatalf("%q exited with %d, want %d:\n%.4000s", args, code, want, &out)
	}
	return out.String()
}

// wantRun runs the command as a process in a folder. Its output must have each
// text, and must lack each text that starts with "!".
func wantRun(t *testing.T, dir string, code int, args []string, texts ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "wirefreeze", args...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // Any error shows in the exit code.
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v: exit code %d, want %d\n%s", args, cmd.ProcessState.ExitCode(), code, out)
	}
	for _, text := range texts {
		sought, wantAbsent := strings.CutPrefix(text, "!")
		isAbsent := !strings.Contains(string(out), sought)
		if isAbsent != wantAbsent {
			t.Errorf("%v: want %q in\n%s", args, text, out)
		}
	}
}

// parseReport reads the output of --format=json.
func parseReport(t *testing.T, text string) *api.Report {
	t.Helper()
	var report api.Report
	if err := protojson.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	return &report
}
