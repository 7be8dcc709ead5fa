package report

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// ErrorText spells why a command could not run. Joined errors are told one by
// one, up to a screenful.
func (t Terminal) ErrorText(err error) string {
	const shown = 20
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	var b strings.Builder
	for _, err := range errs[:min(shown, len(errs))] {
		fault, ok := errors.AsType[*shape.Error](err)
		if !ok {
			fault = &shape.Error{Message: err.Error()}
		}
		b.WriteString(t.headline(fault.Pos, red, "error", fault.Message) + "\n" + t.excerpt(fault.Pos, red))
		for _, note := range fault.Notes {
			b.WriteString("  " + t.paint(faint, "note:") + " " + Printable(note) + "\n")
		}
	}
	if more := len(errs) - shown; more > 0 {
		fmt.Fprintf(&b, "... and %s\n", Plural(more, "more error"))
	}
	return b.String()
}
