package page

import (
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"withoutPackages": withoutPackages, "checkChanges": checkChanges, "clip": clip, "prose": prose, "webLink": webLink, "ago": ago, "capital": capital,
		"instant":      func(t *timestamppb.Timestamp) string { return t.AsTime().Format(time.RFC3339) },
		"shortCommit":  func(commit string) string { return fmt.Sprintf("%.8s", commit) },
		"plural":       func(n int32, noun string) string { return report.Plural(int(n), noun) },
		"verdictMark":  verdictMark,
		"outcomeMark":  outcomeMark,
		"encodingName": convert.EncodingName, "countsText": report.CountsText, "orderText": report.OrderText,
		"affectedText": report.AffectedText, "applicationText": report.ApplicationText,
		"callText": report.CallText, "shortRPC": report.ShortRPC, "revisionSummary": report.RevisionSummary,
		"checkPath": CheckPath, "findingPath": FindingPath, "contractPath": ContractPath, "revisionPath": RevisionPath, "comparePath": comparePath,
	}
}

// clip keeps a page small whatever a schema holds, and shows the characters
// that would otherwise reorder the text around them.
func clip(most int, text string) string {
	if cut := fmt.Sprintf("%.*s", most, text); len(cut) < len(text) {
		text = cut + "…"
	}
	return report.Printable(text)
}

func capital(text string) string {
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

var packagePrefix = regexp.MustCompile(`(^|[ <])(?:[a-z][a-z0-9_]*\.)+([A-Z])`)

// withoutPackages shortens a title for a list. It goes by the convention that
// packages are in lower case, and leaves other names whole.
func withoutPackages(title string) string { return packagePrefix.ReplaceAllString(title, "$1$2") }

// checkChanges says why a check with a break has passed.
func checkChanges(c *api.Check) string {
	text := report.CountsText(c.GetCounts())
	if c.GetOutcome() != api.Outcome_OUTCOME_FAILED && c.GetCounts().GetBreaking() > 0 {
		return text + ", approved"
	}
	return text
}

// span is part of a text, set off from the rest if Marked.
type span struct {
	Text   string
	Marked bool
}

// prose marks what stands between backticks.
func prose(text string) []span {
	const mostSpans = 41
	var spans []span
	for i, part := range strings.SplitN(clip(900, text), "`", mostSpans) {
		spans = append(spans, span{part, i%2 == 1})
	}
	return spans
}

// webLink returns an address only if it is http or https.
func webLink(address string) string {
	if u, err := url.Parse(address); err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" {
		return address
	}
	return ""
}

func ago(t *timestamppb.Timestamp) string {
	switch age := time.Since(t.AsTime()); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return report.Plural(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return report.Plural(int(age.Hours()), "hour") + " ago"
	}
	return t.AsTime().Format("2 Jan 2006")
}

// Mark is a state as a word and a sign, so that colour is never the only cue.
type Mark struct{ Tone, Sign, Word string }

var (
	breakingMark = Mark{"bad", "✕", "Breaking"}
	riskyMark    = Mark{"warn", "▲", "Risky"}
	safeMark     = Mark{"good", "✓", "Safe"}
	frozenMark   = Mark{"calm", "■", "Frozen"}
)

func verdictMark(v api.Verdict) Mark {
	switch v {
	case api.Verdict_VERDICT_SAFE:
		return safeMark
	case api.Verdict_VERDICT_RISKY:
		return riskyMark
	default:
		return breakingMark
	}
}

func outcomeMark(o api.Outcome) Mark {
	switch o {
	case api.Outcome_OUTCOME_PASSED:
		return Mark{"good", "✓", "Passed"}
	case api.Outcome_OUTCOME_UNFROZEN:
		return Mark{"warn", "▲", "Not frozen"}
	default:
		return Mark{"bad", "✕", "Failed"}
	}
}
