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
		Short: "Explain a rule, or list them",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			var b strings.Builder
			for _, doc := range compat.Catalogue() {
				if len(args) == 0 {
					fmt.Fprintf(&b, "%-27s%s\n", doc.Rule, doc.Summary)
				} else if string(doc.Rule) == args[0] {
					fmt.Fprintf(&b, "%s: %s\n\n%s\n", doc.Rule, doc.Summary, wrap(doc.Verdicts, 80))
				}
			}
			if b.Len() == 0 {
				return fmt.Errorf("unknown rule %q; 'wirefreeze explain' lists them", args[0])
			}
			_, err := io.WriteString(a.stdout, b.String())
			return err
		},
	}
	for _, doc := range compat.Catalogue() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(string(doc.Rule), doc.Summary))
	}
	return cmd
}

func wrap(text string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
