package report_test

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

type command struct {
	name, data string
	properties map[string]string
}

// commandsIn reads a log as GitHub's runner does.
func commandsIn(t *testing.T, log string) (commands []command) {
	t.Helper()
	unescape := func(text string) string {
		plain, err := url.PathUnescape(text)
		if err != nil {
			t.Error(err)
		}
		return plain
	}
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.Contains(line, "##[") {
			t.Errorf("the runner would obey %q", line)
		}
		rest, isCommand := strings.CutPrefix(strings.TrimSpace(line), "::")
		if head, data, _ := strings.Cut(rest, "::"); isCommand && head != "group" && head != "endgroup" {
			name, properties, _ := strings.Cut(head, " ")
			c := command{name, unescape(data), map[string]string{}}
			for property := range strings.SplitSeq(properties, ",") {
				key, value, _ := strings.Cut(property, "=")
				c.properties[key] = unescape(value)
			}
			commands = append(commands, c)
		}
	}
	return commands
}

func TestGitHubLevelsAndPositions(t *testing.T) {
	log := written(t, inAPI.WriteGitHub, everyKind())
	var got []string
	for _, c := range commandsIn(t, log) {
		got = append(got, fmt.Sprint(c.name, " ", c.properties))
	}
	wantLines(t, got,
		"error map[col:3 file:api/shop.proto line:7 title:breaking [field-type-changed idbroken]]",
		"error map[file:api/image.binpb line:1 title:risky [field-type-changed idlineless]]",
		"warning map[title:risky, allowed by policy [field-type-changed idgone]]",
		"notice map[col:3 file:api/shop.proto line:7 title:breaking, accepted [field-type-changed idaccepted]]")
	if !strings.HasSuffix(log, written(t, inAPI.Write, everyKind())) {
		t.Errorf("the log does not end with the text format:\n%s", log)
	}
}

func TestGitHubCountsWhatItCannotShow(t *testing.T) {
	for n, last := range map[int]string{10: "f9 changed.", 11: "2 more changes", 500: "491 more changes"} {
		commands := commandsIn(t, written(t, inAPI.WriteGitHub, reportOf(many(n, breaking, true)...)))
		if len(commands) != 10 || !strings.HasPrefix(commands[9].data, last) {
			t.Errorf("%d findings gave %v, want 10 annotations, the last with %q", n, commands, last)
		}
	}
}

func TestGitHubGivesSafeChangesOneAnnotation(t *testing.T) {
	ci := inAPI
	ci.Advice = []string{"  wirefreeze freeze"}
	commands := commandsIn(t, written(t, ci.WriteGitHub, reportOf(many(30, safe, true)...)))
	const want = "Not frozen: 30 safe changes.\n  wirefreeze freeze"
	if len(commands) != 1 || commands[0].name != "error" || commands[0].data != want {
		t.Errorf("got %v", commands)
	}
	if log := written(t, ci.WriteGitHub, reportOf(finding("f", safe, false))); strings.Contains(log, "::") {
		t.Errorf("a safe change that passes is annotated:\n%s", log)
	}
}

const runnerText = "::stop-commands::a,line=9 100%0A"

func TestGitHubKeepsTextAsText(t *testing.T) {
	ci, r := saying(runnerText)
	first := commandsIn(t, written(t, ci.WriteGitHub, r))[0]
	isPlaced := first.properties["file"] == "api/"+runnerText && first.properties["line"] == "1"
	if !isPlaced || !strings.HasPrefix(first.data, runnerText+".\n") {
		t.Errorf("got %v", first)
	}
}

func TestNoFormatCommandsTheRunner(t *testing.T) {
	ci, r := saying(runnerText + "\n::add-mask::x\r::debug::x ##[error]x ###[[error]x")
	for name, write := range map[string]func(io.Writer, *api.Report) error{
		"text":     ci.Write,
		"github":   ci.WriteGitHub,
		"gitlab":   ci.WriteGitLab,
		"junit":    ci.WriteJUnit,
		"sarif":    ci.WriteSARIF,
		"markdown": ci.WriteMarkdown,
		"html":     html.WriteReport,
		"json":     func(w io.Writer, r *api.Report) error { return report.WriteJSON(w, r) },
	} {
		var got, want []string
		if name == "github" {
			want = []string{"error", "warning", "notice"}
		}
		for _, c := range commandsIn(t, written(t, write, r)) {
			got = append(got, c.name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the commands %q, want %q", name, got, want)
		}
	}
}
