package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

type qualityIssue struct {
	Description, Fingerprint, Severity string
	CheckName                          string `json:"check_name"`
	Location                           struct {
		Path  string
		Lines struct{ Begin int }
	}
}

func issuesIn(t *testing.T, text string) (issues []qualityIssue) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&issues); err != nil {
		t.Fatal(err)
	}
	return issues
}

func TestGitLabSeveritiesAndPositions(t *testing.T) {
	var got []string
	for _, i := range issuesIn(t, written(t, inAPI.WriteGitLab, everyKind())) {
		place := fmt.Sprintf("%s:%d", i.Location.Path, i.Location.Lines.Begin)
		got = append(got, strings.Join([]string{i.Severity, i.CheckName, i.Fingerprint, place}, " "), i.Description)
	}
	wantLines(t, got,
		"critical field-type-changed idbroken api/shop.proto:7",
		"breaking: broken changed [idbroken]. Keep it.",
		"major field-type-changed idlineless api/image.binpb:1",
		"risky: lineless changed [idlineless]. Keep it.",
		"minor field-type-changed idgone main:old shop.proto:7",
		"risky, allowed by policy: gone changed [idgone]. Keep it.",
		"info field-type-changed idunfrozen api/shop.proto:7",
		"safe, not frozen: unfrozen changed [idunfrozen]. Keep it.",
		"info field-type-changed idaccepted api/shop.proto:7",
		"breaking, accepted: accepted changed [idaccepted]. Keep it.")
}

func TestGitLabWithoutFindingsIsAnEmptyList(t *testing.T) {
	wantLines(t, []string{written(t, inAPI.WriteGitLab, reportOf())}, "[]\n")
}

func TestGitLabKeepsAFileNameExactly(t *testing.T) {
	const name = "a\"\\\n##[b].proto"
	ci, r := saying(name)
	first := issuesIn(t, written(t, ci.WriteGitLab, r))[0]
	if first.Location.Path != "api/"+name || strings.Contains(first.Description, "\n") {
		t.Errorf("got %+v", first)
	}
}
