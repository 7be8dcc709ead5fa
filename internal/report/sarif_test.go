package report_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// validRun holds a log to the SARIF schema, and returns its one run.
func validRun(t *testing.T, text string) *sarif.Run {
	t.Helper()
	// Validate sees only what the library's types keep, so nothing may be dropped on the way.
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&sarif.Report{}); err != nil {
		t.Fatal(err)
	}
	log, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, run := range log.Runs {
		// The library validates absent properties as empty ones, so these get the schema's defaults.
		run.Language = "en-US"
		run.Tool.Driver.Language = "en-US"
		run.NewlineSequences = []string{"\r\n", "\n"}
	}
	if err := log.Validate(); err != nil || len(log.Runs) != 1 {
		t.Fatalf("%d runs: %v", len(log.Runs), err)
	}
	return log.Runs[0]
}

func TestSARIFLevelsAndPositions(t *testing.T) {
	run := validRun(t, written(t, inAPI.WriteSARIF, everyKind()))
	var got []string
	for _, r := range run.Results {
		at := r.Locations[0].PhysicalLocation
		hash := r.PartialFingerprints["primaryLocationLineHash"]
		place := fmt.Sprint(*at.ArtifactLocation.URI, " ", *at.Region.StartLine)
		got = append(got, fmt.Sprint(r.Level, " ", hash, " ", place, " ", len(r.Suppressions)))
		isItsRule := func(rule *sarif.ReportingDescriptor) bool { return *rule.ID == *r.RuleID }
		if !slices.ContainsFunc(run.Tool.Driver.Rules, isItsRule) {
			t.Errorf("the rule %s is not described", *r.RuleID)
		}
	}
	wantLines(t, got,
		"error idbroken:1 api/shop.proto 7 0",
		"error idlineless:1 api/image.binpb 1 0",
		"warning idgone:1 main%3Aold%20shop.proto 7 0",
		"note idunfrozen:1 api/shop.proto 7 0",
		"note idaccepted:1 api/shop.proto 7 1")
}

func TestSARIFWithoutFindingsHasRulesAndAnEmptyList(t *testing.T) {
	text := written(t, inAPI.WriteSARIF, reportOf())
	// Absent results would mean that the tool did not run.
	if !strings.Contains(text, `"results": []`) {
		t.Errorf("no empty list in:\n%s", text)
	}
	for _, rule := range validRun(t, text).Tool.Driver.Rules {
		messages := []*sarif.MultiformatMessageString{rule.ShortDescription, rule.FullDescription, rule.Help}
		for _, message := range messages {
			if n := len(*message.Text); n == 0 || n > 1024 {
				t.Errorf("GitHub takes 1 to 1024 characters, and a text of %s has %d", *rule.ID, n)
			}
		}
	}
}

func TestSARIFKeepsTextAsText(t *testing.T) {
	const text = `{0} [a](1) 100%#?é\`
	ci, r := saying(text)
	first := validRun(t, written(t, ci.WriteSARIF, r)).Results[0]
	if want := `breaking: {{0}} \[a\](1) 100%#?é\\.`; !strings.HasPrefix(*first.Message.Text, want) {
		t.Errorf("got %q, want it to start with %q", *first.Message.Text, want)
	}
	uri, err := url.Parse(*first.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	if err != nil || uri.Path != "api/"+text {
		t.Errorf("the file is read back as %v: %v", uri, err)
	}
}

func TestSARIFKeepsFailuresWithinGitHubsLimit(t *testing.T) {
	text := written(t, inAPI.WriteSARIF, reportOf(append(many(25001, risky, false), finding("last", risky, true))...))
	n := strings.Count(text, `"ruleId"`)
	if n != 25000 || !strings.Contains(text, `"omittedResults": 2`) || !strings.Contains(text, "idlast") {
		t.Errorf("got %d results, ending in %s", n, text[len(text)-200:])
	}
}
