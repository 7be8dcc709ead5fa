package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

var corpora = []struct {
	name string
	// service is a file to delete an rpc from.
	service string
	// fields is a file to renumber a field in.
	fields string
	// external has the packages that the corpus imports but lacks.
	external []string
	large    bool
}{
	{
		name:    "opentelemetry",
		service: "opentelemetry/proto/collector/logs/v1/logs_service.proto",
		fields:  "opentelemetry/proto/common/v1/common.proto",
	},
	{
		name:    "temporal",
		service: "temporal/api/workflowservice/v1/service.proto",
		fields:  "temporal/api/common/v1/message.proto",
	},
	{
		name:    "protobuf-go",
		service: "internal/testprotos/test/test.proto",
		fields:  "internal/testprotos/news/news.proto",
	},
	{
		name:     "envoy",
		service:  "envoy/api/v2/cds.proto",
		fields:   "envoy/config/core/v3/address.proto",
		external: []string{"io.prometheus.*", "opentelemetry.*", "xds.*"},
	},
	{
		name:    "googleapis",
		service: "google/pubsub/v1/pubsub.proto",
		fields:  "google/pubsub/v1/schema.proto",
		large:   true,
	},
}

func TestCorpusFreezesAndCatchesBreaks(t *testing.T) {
	for _, c := range corpora {
		t.Run(c.name, func(t *testing.T) {
			corpus := testkit.Corpus(t, c.name)
			if c.large && testkit.RaceDetector {
				t.Skip("too slow under the race detector")
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(corpus)); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)

			var flags []string
			if c.external != nil {
				flags = suggestedExternalFlags(t, c.external)
			}
			run(t, 0, append([]string{"freeze"}, flags...)...)
			run(t, 0, append([]string{"check"}, flags...)...)

			t.Run("renumbered field", func(t *testing.T) {
				line := edit(t, c.fields, `(?m)^ +string \w+ = (1)\b`, "18999")
				wantOneFinding(t, flags, "field-renumbered", c.fields, line)
			})
			t.Run("deleted rpc", func(t *testing.T) {
				// The rpc is gone, so the finding is at its service.
				line := edit(t, c.service, `(?ms)^service .*?^ +(rpc [^;{]*(?:;|\{\s*\}|\{.*?^  \}))`, "")
				wantOneFinding(t, flags, "rpc-removed", c.service, line)
			})
		})
	}
}

// suggestedExternalFlags returns the flags that a freeze suggests for missing imports.
func suggestedExternalFlags(t *testing.T, want []string) []string {
	t.Helper()
	advice := run(t, 2, "freeze")
	var flags []string
	for _, match := range regexp.MustCompile(`--external '([^']+)'`).FindAllStringSubmatch(advice, -1) {
		flags = append(flags, "--external="+match[1])
	}
	if len(flags) != len(want) || !strings.Contains(advice, "-I DIR") {
		t.Fatalf("want advice to add -I, or --external for %q, got:\n%s", want, advice)
	}
	return flags
}

// edit replaces the group in a pattern's first match until the test ends, and
// returns the line on which the match starts.
func edit(t *testing.T, file, pattern, replacement string) int {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	at := regexp.MustCompile(pattern).FindStringSubmatchIndex(text)
	if at == nil {
		t.Fatalf("%s has no match for %s", file, pattern)
	}
	matchStart, groupStart, groupEnd := at[0], at[2], at[3]
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(text[:groupStart] + replacement + text[groupEnd:])
	t.Cleanup(func() { write(text) })
	return 1 + strings.Count(text[:matchStart], "\n")
}

func wantOneFinding(t *testing.T, flags []string, rule, file string, line int) {
	t.Helper()
	output := run(t, 1, append([]string{"check", "--format=json"}, flags...)...)
	var got []string
	for _, f := range parseReport(t, output).GetFindings() {
		at := f.GetPosition()
		got = append(got, fmt.Sprintf("%s at %s:%d", f.GetRule(), filepath.ToSlash(at.GetFile()), at.GetLine()))
	}
	want := fmt.Sprintf("%s at %s:%d", rule, file, line)
	if len(got) != 1 || got[0] != want {
		t.Errorf("got the findings %q, want only %q", got, want)
	}
}
