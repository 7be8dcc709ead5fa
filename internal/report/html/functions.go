package html

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"style":         func() template.CSS { return template.CSS(style) },
		"contentPolicy": ContentPolicy,
		"clip":          Clip,
		"capital":       capital,
		"prose":         prose,
		"verdictMark":   VerdictMark,
		"outcomeMark":   OutcomeMark,
		"encodingName":  convert.EncodingName,
		"affectedText":  report.AffectedText,
		"callText":      report.CallText,
		"countsText":    report.CountsText,
		"groupsText":    report.GroupsText,
		"orderText":     report.OrderText,
	}
}

// Clip cuts a text to at most so many characters, which keeps a page small whatever
// a schema holds. It also shows the characters that would reorder the text around them.
func Clip(most int, text string) string {
	if cut := fmt.Sprintf("%.*s", most, text); len(cut) < len(text) {
		text = cut + "…"
	}
	return report.Printable(text)
}

func capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// Span is part of a text, set off from the rest if Marked.
type Span struct {
	Text   string
	Marked bool
}

// prose marks what stands between backticks.
func prose(text string) []Span {
	const mostSpans = 41
	var spans []Span
	for i, part := range strings.SplitN(Clip(900, text), "`", mostSpans) {
		spans = append(spans, Span{Text: part, Marked: i%2 == 1})
	}
	return spans
}
