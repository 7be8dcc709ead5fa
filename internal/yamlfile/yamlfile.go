// Package yamlfile reads YAML settings, with errors that name file and line.
package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/textfile"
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

var unknownField = regexp.MustCompile(`^field (.*) not found in type .*$`)

// Decode reads the first document of a file. An empty file gives the zero T.
func Decode[T any](path string, data []byte, keys Keys) (T, error) {
	var value T
	loader, err := yaml.NewLoader(strings.NewReader(textfile.Decode(data)), yaml.WithKnownFields(bool(keys)))
	if err == nil {
		err = loader.Load(&value)
	}
	if err == nil || errors.Is(err, io.EOF) {
		return value, nil
	}
	pos, message := shape.Pos{File: path}, err.Error()
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		pos.Line, pos.Column = int32(fault.Mark.Line), int32(fault.Mark.Column)
		message = unknownField.ReplaceAllString(fault.Message, `unknown key "$1"`)
	}
	return value, shape.Errorf(pos, "%s", message)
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
