package load

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// inputError is an error whose message starts with the name of an input.
type inputError struct {
	input string
	error
}

func (e inputError) Unwrap() error { return e.error }

func inputErrorf(input, format string, args ...any) error {
	return inputError{input, fmt.Errorf("%s: %w", input, fmt.Errorf(format, args...))}
}

// hasLabel reports whether an error names its file with a revision's label.
func hasLabel(err error, label string) bool {
	if positioned, ok := errors.AsType[*shape.Error](err); ok {
		return strings.HasPrefix(positioned.Pos.File, label)
	}
	named, ok := errors.AsType[inputError](err)
	return ok && strings.HasPrefix(named.input, label)
}
