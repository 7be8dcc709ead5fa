package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Terminal says how text is shown.
type Terminal struct {
	Color bool
	// SourceLine, if set, returns the text of the line at a position.
	SourceLine func(shape.Pos) (string, bool)
}

type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

func (t Terminal) paint(s style, text string) string {
	if !t.Color {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Printable escapes what would act on a terminal or a CI log instead of being
// shown: control characters, line breaks and direction overrides.
func Printable(text string) string {
	acts := func(r rune) bool {
		return r != '\t' && unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	// GitHub's runner obeys ##[command] anywhere in a line.
	text = strings.ReplaceAll(text, "##[", `#\x23[`)
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// headline starts a diagnostic as compilers do, so that editors can follow it.
func (t Terminal) headline(pos shape.Pos, s style, level, message string) string {
	text := t.paint(s, level+":") + " " + Printable(message)
	if pos.File == "" {
		return text
	}
	if strings.HasPrefix(strings.TrimSpace(pos.File), "::") {
		pos.File = "./" + pos.File // A line that starts with :: is a command to GitHub's runner.
	}
	return t.paint(bold, Printable(pos.String())+":") + " " + text
}

// excerpt returns the source line with a caret under the column, or "".
func (t Terminal) excerpt(pos shape.Pos, s style) string {
	if t.SourceLine == nil {
		return ""
	}
	text, ok := t.SourceLine(pos)
	if !ok {
		return ""
	}
	const width = 160
	line := []rune(strings.TrimRight(text, " \t\r\n"))
	column := min(max(int(pos.Column)-1, 0), len(line))
	before := Printable(string(line[max(column-width/2, 0):column]))
	after := Printable(string(line[column:min(column+width, len(line))]))
	gutter := fmt.Sprintf("%5d | ", pos.Line)
	excerpt := t.paint(faint, gutter) + Printable(before+after) + "\n"
	if pos.Column == 0 {
		return excerpt
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return excerpt + t.paint(faint, strings.Repeat(" ", len(gutter)-2)+"| ") + indent + t.paint(s, "^") + "\n"
}
