// Package yamlfile reads YAML settings, with errors that name file and line.
package yamlfile

import (
	"errors"
	"io"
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

// Decode reads a file of one document. An empty file gives the zero T.
func Decode[T any](path string, data []byte, keys Keys) (T, error) {
	var value T
	loader, err := yaml.NewLoader(strings.NewReader(textfile.Decode(data)), yaml.WithKnownFields(bool(keys)))
	if err != nil {
		return value, explain(path, err)
	}
	err = loader.Load(&value)
	for err == nil {
		var next yaml.Node
		err = loader.Load(&next)
		if err == nil && !isEmptyDocument(&next) {
			pos := textAt(next.Content[0]).Pos(path)
			return value, shape.Errorf(pos, "a second YAML document would be ignored: remove the --- above it")
		}
	}
	if errors.Is(err, io.EOF) {
		return value, nil
	}
	return value, explain(path, err)
}

func isEmptyDocument(document *yaml.Node) bool {
	return len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null"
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
