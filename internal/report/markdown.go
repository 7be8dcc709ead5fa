package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const (
	// GitHub refuses a comment of more than 65,536 characters. The rest is room
	// for the closing lines, and for what a job adds of its own.
	markdownBudget = 60000
	// markdownDetailed is how many findings are explained in full.
	markdownDetailed = 10
	// markdownUnfolded is the longest list that is not folded away.
	markdownUnfolded = 10
)

// WriteMarkdown writes a pull request comment or a job summary, in GitHub
// Flavored Markdown. When it cannot hold every finding it keeps the worst.
func (c CI) WriteMarkdown(w io.Writer, r *api.Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "### wirefreeze\n\n**%s**\n", prose(c.summary(r)))
	if plainURL.MatchString(c.Link) {
		fmt.Fprintf(&b, "\n[Open the full report](%s)\n", c.Link)
	} else if c.Link != "" {
		fmt.Fprintf(&b, "\nReport: %s\n", codeSpan(shortened(c.Link)))
	}
	advice := markdownAdvice(NoteLines(r)) + markdownAdvice(c.Advice)
	room := markdownBudget - len(advice)

	findings := byStanding(r)
	for detailed := 0; detailed < markdownDetailed && len(findings) > 0 && standingOf(findings[0]) <= tolerated; detailed++ {
		section := c.markdownSection(findings[0])
		if b.Len()+len(section) > room/2 {
			break
		}
		b.WriteString(section)
		findings = findings[1:]
	}

	folded := len(findings) > markdownUnfolded
	if folded {
		fmt.Fprintf(&b, "\n<details><summary>%s</summary>\n", CountsText(countsOf(findings)))
	}
	if len(findings) > 0 && !folded && len(findings) < len(r.GetFindings()) {
		b.WriteString("\n#### Other changes\n")
	}
	for separator := "\n"; len(findings) > 0; separator, findings = "", findings[1:] {
		item := fmt.Sprintf("%s- **%s:** %s (%s)\n", separator, levelText(findings[0]), prose(findings[0].GetTitle()), c.markdownTags(findings[0]))
		if b.Len()+len(item) > room {
			break
		}
		b.WriteString(item)
	}
	if folded {
		b.WriteString("\n</details>\n")
	}
	if len(findings) > 0 {
		fmt.Fprintf(&b, "\nLeft out for lack of room: %s. The text and JSON formats list every change.\n", CountsText(countsOf(findings)))
	}
	_, err := io.WriteString(w, b.String()+advice)
	return err
}

func countsOf(findings []*api.Finding) *api.Counts {
	counts := map[api.Verdict]int32{}
	for _, f := range findings {
		counts[f.GetVerdict()]++
	}
	return &api.Counts{Breaking: counts[api.Verdict_VERDICT_BREAKING], Risky: counts[api.Verdict_VERDICT_RISKY], Safe: counts[api.Verdict_VERDICT_SAFE]}
}

func (c CI) markdownTags(f *api.Finding) string {
	tag := f.GetRule()
	if f.GetVerdict() != api.Verdict_VERDICT_SAFE {
		tag += " " + f.GetId()
	}
	if pos, _ := c.place(f); pos.File != "" {
		pos.Column = 0
		return codeSpan(shortened(pos.String())) + ", " + codeSpan(shortened(tag))
	}
	return codeSpan(shortened(tag))
}

func (c CI) markdownSection(f *api.Finding) string {
	var change []string
	var list strings.Builder
	for _, r := range rowsOf(f) {
		switch {
		case r.label == "was":
			change = append(change, "- "+r.lines[0])
		case r.label == "now":
			change = append(change, "+ "+r.lines[0])
		case len(r.lines) > 1:
			fmt.Fprintf(&list, "- **%s:**\n%s", r.label, codeBlock("  ", "text", r.lines, shortened))
		default:
			fmt.Fprintf(&list, "- **%s:** %s\n", r.label, prose(r.lines[0]))
		}
	}
	section := fmt.Sprintf("\n#### %s: %s\n\n%s\n\n", levelText(f), prose(f.GetTitle()), c.markdownTags(f))
	if len(change) > 0 {
		section += codeBlock("", "diff", change, shortened) + "\n"
	}
	return section + list.String()
}

// markdownAdvice makes code of the indented lines, which are commands. One that
// names very many inputs is left out, since a part of it would do something else.
func markdownAdvice(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		if command, ok := strings.CutPrefix(line, "  "); ok {
			b.WriteString("\n" + codeBlock("", "sh", []string{command}, Printable))
		} else if line != "" {
			b.WriteString("\n" + prose(line) + "\n")
		}
	}
	if b.Len() > markdownBudget/4 {
		return ""
	}
	return b.String()
}

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	// A token runs to the next space that is outside quotes and backticks.
	proseToken = regexp.MustCompile(`(?:\x60(?:` + quoted + `|[^\x60])+\x60|` + quoted + `|[^ ])+`)
	plainURL   = regexp.MustCompile(`^https?://[\w.:/%~\[\]-]{1,1000}$`)
	plainWord  = regexp.MustCompile(`^\(?[A-Za-z0-9]+(?:['-][a-z]+)*\)?$`)
	backticks  = regexp.MustCompile("`+")
)

// prose sets all but ordinary words as code. Backslashes would stop markup, but
// only code stops GitHub from making mentions, references and links of text.
func prose(text string) string {
	return proseToken.ReplaceAllStringFunc(shortened(text), func(token string) string {
		word := strings.TrimRight(token, ".,;:")
		if word == "" || plainWord.MatchString(word) {
			return token
		}
		punctuation := token[len(word):]
		if len(word) > 2 && word[0] == '`' && word[len(word)-1] == '`' {
			word = word[1 : len(word)-1] // A remedy marks its code so.
		}
		return codeSpan(word) + punctuation
	})
}

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeSpan(text string) string {
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func codeBlock(indent, language string, lines []string, escape func(string) string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(indent + escape(line) + "\n")
	}
	fence := indent + fenceFor(body.String(), 3)
	return fence + language + "\n" + body.String() + fence + "\n"
}
