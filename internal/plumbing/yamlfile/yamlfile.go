// Package yamlfile reads YAML settings, with errors that name file and line.
package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// MaxSize is the limit on a YAML file.
const MaxSize = 1 * textfile.MiB

// Keys says what becomes of keys that the target has no field for.
type Keys bool

// The two ways with unknown keys.
const (
	IgnoreUnknown Keys = false
	RefuseUnknown Keys = true
)

// rewordings put the library's messages, which speak of Go types and YAML
// internals, in the terms of the file. The first match wins.
var rewordings = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`(?s)^field (.*) not found in type .*`), `unknown key "$1"`},
	{regexp.MustCompile(`(?s)^cannot construct .* into string$`), "expected a single value"},
	{regexp.MustCompile(`(?s)^cannot construct .* into \[\].*`), "expected a list"},
	{regexp.MustCompile(`(?s)^cannot construct .* into .*`), `expected "key: value" pairs`},
	{regexp.MustCompile(`^(unknown anchor|did not find expected alphabetic).*`), "$0; put a pattern that starts with * in quotes"},
	{regexp.MustCompile(`^found character that cannot start any token`), "$0; indent with spaces, not tabs, and put special characters in quotes"},
}

// Decode reads a file of one document. An empty file gives the zero T.
func Decode[T any](path string, data []byte, keys Keys) (T, error) {
	var value T
	loader, err := yaml.NewLoader(strings.NewReader(textfile.Decode(data)), yaml.WithKnownFields(bool(keys)))
	if err == nil {
		err = loader.Load(&value)
	}
	for err == nil {
		var next yaml.Node
		if err = loader.Load(&next); err == nil && len(next.Content) > 0 && next.Content[0].ShortTag() != "!!null" {
			return value, shape.Errorf(textAt(next.Content[0]).Pos(path), "a second YAML document would be ignored: remove the --- above it")
		}
	}
	if errors.Is(err, io.EOF) {
		return value, nil
	}
	pos, message := shape.Pos{File: path}, err.Error()
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		pos.Line, pos.Column, message = int32(fault.Mark.Line), int32(fault.Mark.Column), fault.Message
	}
	for _, r := range rewordings {
		if r.pattern.MatchString(message) {
			message = r.pattern.ReplaceAllString(message, r.message)
			break
		}
	}
	return value, shape.Errorf(pos, "%s", message)
}

// Text is a single value that knows its place, for errors found after decoding.
// A key that is absent or has no value gives the zero Text.
type Text struct {
	Value        string
	line, column int32
}

func textAt(node *yaml.Node) Text { return Text{line: int32(node.Line), column: int32(node.Column)} }

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *Text) UnmarshalYAML(node *yaml.Node) error {
	*t = textAt(node)
	return node.Decode(&t.Value)
}

// IsZero reports whether the file gives no value.
func (t Text) IsZero() bool { return t == Text{} }

// Pos returns the value's position in the file that it was read from.
func (t Text) Pos(file string) shape.Pos {
	return shape.Pos{File: file, Line: t.line, Column: t.column}
}

// List is a sequence that may be written as its single element.
type List[T any] []T

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(l))
	}
	*l = make(List[T], 1)
	return node.Decode(&(*l)[0])
}
