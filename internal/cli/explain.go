package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/compat"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Explain a rule or a kind of group, or list the rules",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listRules()
			}
			return a.explainRule(args[0])
		},
	}
	for _, doc := range compat.Catalogue() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(string(doc.Rule), doc.Summary))
	}
	return cmd
}

func (a *app) listRules() error {
	var list strings.Builder
	for _, doc := range compat.Catalogue() {
		fmt.Fprintf(&list, "%-27s%s\n", doc.Rule, doc.Summary)
	}
	_, err := io.WriteString(a.stdout, list.String())
	return err
}

func (a *app) explainRule(name string) error {
	for _, doc := range compat.Catalogue() {
		if string(doc.Rule) == name {
			return a.printExplanation(name, doc.Summary, doc.Verdicts)
		}
	}
	for _, doc := range compat.GroupCatalogue() {
		if string(doc.Kind) == name {
			return a.printExplanation(name, doc.Summary, doc.Members+" Its ID accepts them all.")
		}
	}
	return fmt.Errorf("unknown rule %q; 'wirefreeze explain' lists them", name)
}

func (a *app) printExplanation(name, summary, details string) error {
	_, err := fmt.Fprintf(a.stdout, "%s: %s\n\n%s\n", name, summary, wrap(details, 80))
	return err
}

// wrap breaks text between words, into lines of at most width bytes.
func wrap(text string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		fits := last >= 0 && len(lines[last])+len(" ")+len(word) <= width
		if fits {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
