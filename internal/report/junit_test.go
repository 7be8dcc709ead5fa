package report_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// junitLines returns the counts, and a line for each test.
func junitLines(t *testing.T, text string) []string {
	t.Helper()
	type result struct {
		Message string `xml:"message,attr"`
	}
	var suites struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Skipped  int `xml:"skipped,attr"`
			Cases    []struct {
				Name    string  `xml:"name,attr"`
				File    string  `xml:"file,attr"`
				Line    string  `xml:"line,attr"`
				Failure *result `xml:"failure"`
				Skipped *result `xml:"skipped"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(text), &suites); err != nil {
		t.Fatal(err)
	}
	suite := suites.Suite
	lines := []string{fmt.Sprintf("%d tests, %d failed, %d skipped", suite.Tests, suite.Failures, suite.Skipped)}
	for _, c := range suite.Cases {
		state := "passed"
		if c.Failure != nil {
			state = "failed: " + c.Failure.Message
		} else if c.Skipped != nil {
			state = "skipped: " + c.Skipped.Message
		}
		lines = append(lines, fmt.Sprintf("%s (%s:%s) %s", c.Name, c.File, c.Line, state))
	}
	return lines
}

func TestJUnitFailsWhatFailsTheGate(t *testing.T) {
	wantLines(t, junitLines(t, written(t, inAPI.WriteJUnit, everyKind())),
		"6 tests, 3 failed, 1 skipped",
		"shop.Order.broken [field-type-changed idbroken] (api/shop.proto:7) failed: breaking: broken changed",
		"shop.Order.lineless [field-type-changed idlineless] (api/image.binpb:) failed: risky: lineless changed",
		"shop.Order.gone [field-type-changed idgone] (:) passed",
		"shop.Order.unfrozen [field-type-changed idunfrozen] (api/shop.proto:7) "+
			"failed: safe, not frozen: unfrozen changed",
		"shop.Order.accepted [field-type-changed idaccepted] (api/shop.proto:7) "+
			"skipped: breaking, accepted: accepted changed",
		"shop.Order.harmless [field-type-changed idharmless] (api/shop.proto:7) passed")
}

func TestJUnitShowsTheOutcomeWithoutFindings(t *testing.T) {
	wantLines(t, junitLines(t, written(t, inAPI.WriteJUnit, reportOf())),
		"1 tests, 0 failed, 0 skipped", "wire contract (:) passed")
	// A refused freeze has failed, even if its findings were approved a moment later.
	wantLines(t, junitLines(t, written(t, inAPI.WriteJUnit, &api.Report{Outcome: api.Outcome_OUTCOME_FAILED})),
		"1 tests, 1 failed, 0 skipped", "wire contract (:) failed: Failed: no wire changes.")
}

func TestJUnitKeepsTextAsText(t *testing.T) {
	ci, r := saying("\x00\x1b\xff\uffff</failure>&\"]]>")
	first := junitLines(t, written(t, ci.WriteJUnit, r))[1]
	want := "failed: breaking: \\x00\\x1b\ufffd\ufffd</failure>&\"]]>"
	if !strings.HasSuffix(first, want) {
		t.Errorf("got %q, want it to end with %q", first, want)
	}
	f := finding("f", risky, false)
	f.After = "[[[ATTACHMENT|a.png]]"
	text := written(t, ci.WriteJUnit, reportOf(f))
	if strings.Contains(text, "[[") || !strings.Contains(text, "ATTACHMENT") {
		t.Errorf("a reader would attach a file:\n%s", text)
	}
}
