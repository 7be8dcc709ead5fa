package report

import (
	"cmp"
	"io"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int32 `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// WriteGitLab writes a Code Quality report. It leaves out safe changes that
// pass, which a merge request would show as a loss of quality.
func (c CI) WriteGitLab(w io.Writer, r *api.Report) error {
	issues := []qualityIssue{}
	for _, f := range eachFinding(r) {
		if standingOf(f) == harmless {
			continue
		}
		headline := levelText(f) + ": " + f.GetTitle() + " [" + f.GetId() + "]. "
		advice := LocalNames(f, strings.TrimSpace(f.GetEffect()+" "+f.GetRemedy()))
		issue := qualityIssue{
			Description: shortened(strings.TrimSpace(headline + advice)),
			CheckName:   f.GetRule(),
			Fingerprint: f.GetId(),
			Severity:    qualitySeverity(f),
		}
		pos, _ := c.place(f) // GitLab requires a path and a line, whether or not they exist.
		issue.Location.Path = cmp.Or(pos.File, ".")
		issue.Location.Lines.Begin = max(pos.Line, 1)
		issues = append(issues, issue)
	}
	return writeDocument(w, issues)
}

func qualitySeverity(f *api.Finding) string {
	switch standing := standingOf(f); {
	case standing == failing && f.GetVerdict() == api.Verdict_VERDICT_BREAKING:
		return "critical"
	case standing == failing:
		return "major"
	case standing == tolerated:
		return "minor"
	}
	return "info"
}
