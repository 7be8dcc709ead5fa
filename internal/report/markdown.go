package report

import (
	"fmt"
	"io"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const (
	// GitHub refuses a comment of more than 65,536 characters. The rest is room
	// for the closing lines, and for what a job adds of its own.
	markdownBudget = 60000
	// markdownDetailed is how many items are explained in full.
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

	items := byStanding(Items(r))
	rest := c.markdownSections(&b, items, room/2)
	if len(rest) > 0 && len(rest) <= markdownUnfolded && len(rest) < len(items) {
		b.WriteString("\n#### Other changes\n")
	}
	if leftOut := c.markdownList(&b, rest, room); len(leftOut) > 0 {
		fmt.Fprintf(&b, "\nLeft out for lack of room: %s. The JSON and HTML formats list every change.\n",
			CountsText(countsOf(findingsOf(leftOut))))
	}
	_, err := io.WriteString(w, b.String()+advice)
	return err
}

// markdownSections explains the first items that fail or are tolerated, while b
// stays within room. It returns the rest.
func (c CI) markdownSections(b *strings.Builder, items []Item, room int) []Item {
	for i, it := range items {
		if i == markdownDetailed || standingOf(it.Finding) > tolerated {
			return items[i:]
		}
		section := c.markdownSection(it)
		if b.Len()+len(section) > room {
			return items[i:]
		}
		b.WriteString(section)
	}
	return nil
}

// markdownList gives each item a line, while b stays within room. It returns the rest.
func (c CI) markdownList(b *strings.Builder, items []Item, room int) []Item {
	if len(items) > markdownUnfolded {
		fmt.Fprintf(b, "\n<details><summary>%s</summary>\n", CountsText(countsOf(findingsOf(items))))
		defer b.WriteString("\n</details>\n")
	}
	for i, it := range items {
		f := it.Finding
		line := fmt.Sprintf("- **%s:** %s (%s)\n", levelText(f), prose(briefTitle(it)), c.markdownTags(f))
		if i == 0 {
			line = "\n" + line
		}
		if b.Len()+len(line) > room {
			return items[i:]
		}
		b.WriteString(line)
	}
	return nil
}

func (c CI) markdownTags(f *api.Finding) string {
	tag := ruleTag(f)
	if pos, _ := c.place(f); pos.File != "" {
		pos.Column = 0
		return codeSpan(shortened(pos.String())) + ", " + codeSpan(shortened(tag))
	}
	return codeSpan(shortened(tag))
}

func (c CI) markdownSection(it Item) string {
	f := it.Finding
	var change []string
	var list strings.Builder
	for _, r := range rowsOf(it) {
		switch {
		case r.label == wasLabel:
			change = append(change, "- "+r.lines[0])
		case r.label == nowLabel:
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
