package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int32        `xml:"line,attr,omitempty"`
	Failure *junitResult `xml:"failure"`
	Skipped *junitResult `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each finding.
func (c CI) WriteJUnit(w io.Writer, r *api.Report) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "wirefreeze"}}
	for _, f := range eachFinding(r) {
		suite.add(c.junitCase(f))
	}
	if suite.Failures == 0 {
		// Some readers take a report without a test for an error.
		whole := junitCase{Class: "wirefreeze", Name: "wire contract"}
		text := withoutDirectives(c.conclusion(r))
		if r.GetOutcome() == api.Outcome_OUTCOME_PASSED {
			whole.Output = text
		} else {
			whole.Failure = &junitResult{Message: Printable(c.summary(r)), Text: text}
		}
		suite.add(whole)
	}
	text, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (s *junitSuite) add(test junitCase) {
	s.Cases = append(s.Cases, test)
	s.Tests++
	if test.Failure != nil {
		s.Failures++
	} else if test.Skipped != nil {
		s.Skipped++
	}
}

func (c CI) junitCase(f *api.Finding) junitCase {
	// The ID keeps names apart: GitLab shows only the first test of each name.
	test := junitCase{
		Class: Printable(cmp.Or(f.GetPackage(), "wirefreeze")),
		Name:  Printable(fmt.Sprintf("%s [%s %s]", f.GetSubject(), f.GetRule(), f.GetId())),
	}
	pos, inRepository := c.place(f)
	if inRepository {
		test.File = Printable(pos.File)
		test.Line = pos.Line
	}
	text := levelText(f) + ": " + explanation(Item{Finding: f})
	if pos.File != "" {
		text += "\nat: " + Printable(pos.String())
	}
	text = withoutDirectives(text)
	message := levelText(f) + ": " + shortened(f.GetTitle())
	switch {
	case f.GetFails():
		test.Failure = &junitResult{Message: message, Type: convert.VerdictName(f.GetVerdict()), Text: text}
	case f.GetAccepted():
		test.Skipped = &junitResult{Message: message}
	default:
		test.Output = text
	}
	return test
}

// withoutDirectives disarms [[ATTACHMENT|path]] and its like, which readers
// obey in a test's output.
func withoutDirectives(text string) string { return strings.ReplaceAll(text, "[[", `\x5b\x5b`) }
