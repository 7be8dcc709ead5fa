package report

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
)

// maxSARIFResults is where GitHub starts to refuse a whole run.
const maxSARIFResults = 25000

// These types are the few parts of SARIF 2.1.0 that are written. A library would
// link a schema validator into a program that runs on every commit.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Outcome   string `json:"outcome"`
			ReportURL string `json:"reportUrl,omitempty"`
			Omitted   int    `json:"omittedResults,omitempty"`
		} `json:"properties"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID    string       `json:"id"`
		Short sarifMessage `json:"shortDescription"`
		Full  sarifMessage `json:"fullDescription"`
		Help  sarifMessage `json:"help"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifMessage       `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Fingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions []sarifSuppression `json:"suppressions"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int32 `json:"startLine"`
				Column int32 `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Logical []sarifName `json:"logicalLocations"`
	}
	sarifName struct {
		Name string `json:"fullyQualifiedName"`
	}
	sarifSuppression struct {
		Kind   string `json:"kind"`
		Status string `json:"status"`
	}
)

var sarifLevels = [...]string{failing: "error", tolerated: "warning", unfrozen: "note", accepted: "note"}

// WriteSARIF writes a SARIF 2.1.0 log. It leaves out safe changes that pass,
// each of which would open an alert.
func (c CI) WriteSARIF(w io.Writer, r *api.Report) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Properties.Outcome = convert.OutcomeName(r.GetOutcome())
	run.Properties.ReportURL = c.Link
	run.Tool.Driver = sarifDriver{Name: "wirefreeze", Version: c.Version}
	for _, doc := range compat.Catalogue() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{
			ID:    string(doc.Rule),
			Short: sarifText(doc.Summary),
			Full:  sarifText(doc.Summary + " " + doc.Verdicts),
			Help:  sarifText(doc.Verdicts),
		})
	}
	for _, f := range eachFinding(r) {
		switch {
		case standingOf(f) == harmless:
		case len(run.Results) == maxSARIFResults:
			run.Properties.Omitted++
		default:
			run.Results = append(run.Results, c.sarifResult(f))
		}
	}
	return writeDocument(w, sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0", Runs: []sarifRun{run},
	})
}

func (c CI) sarifResult(f *api.Finding) sarifResult {
	// GitHub requires a file and a line, whether or not they exist.
	pos, _ := c.place(f)
	location := sarifLocation{Logical: []sarifName{{f.GetSubject()}}}
	location.Physical.Artifact.URI = fileURI(cmp.Or(pos.File, "."))
	location.Physical.Region.Line = max(pos.Line, 1)
	location.Physical.Region.Column = pos.Column
	result := sarifResult{
		RuleID: f.GetRule(), Level: sarifLevels[standingOf(f)], Locations: []sarifLocation{location},
		Message: sarifText(levelText(f) + ": " + explanation(Item{Finding: f}) + "\nID: " + Printable(f.GetId())),
		// GitHub reads only the second. Left to hash the line itself, it would
		// take two fields removed from one message for one alert.
		Fingerprints: map[string]string{"findingId/v1": f.GetId(), "primaryLocationLineHash": f.GetId() + ":1"},
		Suppressions: []sarifSuppression{},
	}
	if f.GetAccepted() {
		result.Suppressions = []sarifSuppression{{Kind: "external", Status: "accepted"}}
	}
	return result
}

var (
	placeholderEscaper = strings.NewReplacer("{", "{{", "}", "}}")
	linkEscaper        = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// sarifText keeps text from being read as a placeholder or a link. Brackets are
// escaped only where they could make one, since not every viewer undoes that.
func sarifText(text string) sarifMessage {
	if strings.Contains(text, "](") {
		text = linkEscaper.Replace(text)
	}
	return sarifMessage{placeholderEscaper.Replace(text)}
}

func fileURI(name string) string {
	path := filepath.ToSlash(name)
	if filepath.IsAbs(name) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	}
	// A colon would make a scheme of what comes before it.
	return strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
}
