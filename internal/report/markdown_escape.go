package report

import (
	"regexp"
	"strings"
)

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
