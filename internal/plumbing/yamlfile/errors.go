package yamlfile

import (
	"errors"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// explain turns an error of the library into one about the file.
func explain(path string, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return shape.Errorf(shape.Pos{File: path}, "%v", err)
	}
	pos := shape.Pos{File: path, Line: int32(fault.Mark.Line), Column: int32(fault.Mark.Column)}
	return shape.Errorf(pos, "%s", reword(fault.Message))
}

// rewordings put the library's messages, which speak of Go types and YAML
// internals, in the terms of the file. The first match wins.
//
// They match on text because a yaml.LoadError has a stage and a place, but no
// kind. Nothing is decided by them: if the library changes a message, the file
// is refused all the same, in the library's words.
var rewordings = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`(?s)^field (.*) not found in type .*`), `unknown key "$1"`},
	{regexp.MustCompile(`(?s)^cannot construct .* into string$`), "expected a single value"},
	{regexp.MustCompile(`(?s)^cannot construct .* into \[\].*`), "expected a list"},
	{regexp.MustCompile(`(?s)^cannot construct .* into .*`), `expected "key: value" pairs`},
	{
		regexp.MustCompile(`^(unknown anchor|did not find expected alphabetic).*`),
		"$0; put a pattern that starts with * in quotes",
	},
	{
		regexp.MustCompile(`^found character that cannot start any token`),
		"$0; indent with spaces, not tabs, and put special characters in quotes",
	},
}

func reword(message string) string {
	for _, r := range rewordings {
		if r.pattern.MatchString(message) {
			return r.pattern.ReplaceAllString(message, r.message)
		}
	}
	return message
}
