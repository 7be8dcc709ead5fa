package report

import (
	"fmt"
	"io"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// annotationsPerLevel is what GitHub shows of a step. It drops the rest silently.
const annotationsPerLevel = 10

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes annotations for GitHub Actions, and then the text format,
// since the log shows an annotation without its position.
func (c CI) WriteGitHub(w io.Writer, r *api.Report) error {
	items := map[standing][]Item{}
	for _, it := range Items(r) {
		standing := standingOf(it.Finding)
		items[standing] = append(items[standing], it)
	}
	commands := c.annotations("error", items[failing])
	commands += c.annotations("warning", items[tolerated])
	commands += c.annotations("notice", items[accepted])
	if r.GetOutcome() != api.Outcome_OUTCOME_PASSED && len(items[failing]) == 0 {
		// One command freezes every safe change, so they share one annotation.
		commands += "::error title=wirefreeze::" + commandData.Replace(c.conclusion(r)) + "\n"
	}
	if commands != "" {
		if _, err := io.WriteString(w, "::group::Annotations\n"+commands+"::endgroup::\n"); err != nil {
			return err
		}
	}
	return c.Write(w, r)
}

func (c CI) annotations(level string, items []Item) string {
	shown := len(items)
	if shown > annotationsPerLevel {
		shown = annotationsPerLevel - 1
	}
	var b strings.Builder
	for _, it := range items[:shown] {
		f := it.Finding
		b.WriteString("::" + level + " ")
		if pos, ok := c.place(f); ok {
			fmt.Fprintf(&b, "file=%s,line=%d,", commandProperty.Replace(Printable(pos.File)), max(pos.Line, 1))
			if pos.Column > 0 {
				fmt.Fprintf(&b, "col=%d,", pos.Column)
			}
		}
		title := fmt.Sprintf("%s [%s %s]", levelText(f), f.GetRule(), f.GetId())
		message := commandData.Replace(explanation(it))
		fmt.Fprintf(&b, "title=%s::%s\n", commandProperty.Replace(Printable(title)), message)
	}
	if more := len(findingsOf(items[shown:])); more > 0 {
		fmt.Fprintf(&b, "::%s title=wirefreeze::%d more changes are listed in the log of this step.\n", level, more)
	}
	return b.String()
}
