package cli

import (
	"regexp"
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// freezeLine returns the freeze command that sees what this command saw.
func (f *flags) freezeLine(inputs []string) []string {
	words := []string{"wirefreeze", "freeze"}
	for _, input := range inputs {
		if strings.HasPrefix(input, "-") {
			input = "./" + input
		}
		words = append(words, input)
	}
	for _, dir := range f.include {
		words = append(words, "-I", dir)
	}
	for _, glob := range f.exclude {
		words = append(words, "--exclude", glob)
	}
	for _, pattern := range f.external {
		words = append(words, "--external", string(pattern))
	}
	for _, pattern := range f.packages {
		words = append(words, "--package", string(pattern))
	}
	if len(f.terms.Encodings) > 0 {
		words = append(words, "--encoding", f.terms.Encodings.String())
	}
	if f.frozen != "" {
		words = append(words, "--frozen", f.frozen)
	}
	if f.base != nil {
		words = append(words, "--base", *f.base)
	}
	return words
}

// freezeAdvice gives the command that records the changes.
func freezeAdvice(command []string, findings []*api.Finding) []string {
	const mostListed = 20
	var accept []string
	for _, f := range findings {
		if f.GetVerdict() != api.Verdict_VERDICT_SAFE && !f.GetAccepted() {
			accept = append(accept, "--accept", f.GetId())
		}
	}
	intro := "If these changes are intended, record them with a reason:"
	switch count := len(accept) / 2; {
	case len(findings) == 0:
		return nil
	case count == 0:
		return []string{"What is not frozen is not protected. Record it with:", "  " + shellLine(command)}
	case count == 1:
		intro = "If this change is intended, record it with a reason:"
	case count > mostListed:
		accept = []string{"--accept", "all"}
	}
	return []string{intro, "  " + shellLine(slices.Concat(command, accept)) + ` --reason "WHY"`}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellLine quotes words so that a POSIX shell passes them on as they are.
func shellLine(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
