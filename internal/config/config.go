// Package config reads wirefreeze.yaml. docs/configuration.md describes it.
package config

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/source"
	"github.com/wirefreeze/wirefreeze/internal/yamlfile"
)

// FileName is the name of the optional settings file.
const FileName = "wirefreeze.yaml"

// Config is a project's settings. Its paths start from the working folder.
type Config struct {
	source.Selection
	External shape.Patterns
	Frozen   string
	Policy   gate.Policy
}

// The document keeps the nodes that need checking, so that errors have a line.
type document struct {
	Roots     yamlfile.List[string]    `yaml:"roots"`
	Include   yamlfile.List[string]    `yaml:"include"`
	Exclude   yamlfile.List[string]    `yaml:"exclude"`
	External  yamlfile.List[yaml.Node] `yaml:"external"`
	Frozen    string                   `yaml:"frozen"`
	Terms     terms                    `yaml:",inline"`
	Overrides []struct {
		Package yamlfile.List[yaml.Node] `yaml:"package"`
		Terms   terms                    `yaml:",inline"`
	} `yaml:"overrides"`
}

type terms struct {
	Encodings yamlfile.List[yaml.Node] `yaml:"encodings"`
	FailOn    yaml.Node                `yaml:"fail-on"`
}

// Read returns the settings of the project in dir, which are the defaults if it
// has no settings file.
func Read(files source.FileSystem, dir string) (Config, error) {
	name := path.Join(dir, FileName)
	data, err := files.ReadFile(name, yamlfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := files.Stat(path.Join(dir, "wirefreeze.yml")); err == nil {
			return Config{}, shape.Errorf(shape.Pos{File: path.Join(dir, "wirefreeze.yml")}, "rename this file to %s", FileName)
		}
	} else if err != nil {
		return Config{}, err
	}
	doc, err := yamlfile.Decode[document](name, data, yamlfile.RefuseUnknown)
	if err != nil {
		return Config{}, err
	}
	if doc.Frozen == "" {
		doc.Frozen = "frozen"
	}

	r := reader{file: name}
	c := Config{
		Selection: source.Selection{Paths: below(dir, doc.Roots...), Include: below(dir, doc.Include...), Exclude: below(dir, doc.Exclude...)},
		External:  r.patterns(doc.External),
		Frozen:    below(dir, doc.Frozen)[0],
		Policy:    gate.Policy{Terms: r.terms(doc.Terms)},
	}
	if dir != "." {
		c.Exclude = append(c.Exclude, doc.Exclude...) // A glob may also be relative to a root.
	}
	for _, o := range doc.Overrides {
		if len(o.Package) == 0 {
			return Config{}, shape.Errorf(shape.Pos{File: name}, `an override needs a "package" pattern`)
		}
		c.Policy.Overrides = append(c.Policy.Overrides, gate.Override{Packages: r.patterns(o.Package), Terms: r.terms(o.Terms)})
	}
	return c, r.err
}

func below(dir string, names ...string) []string {
	var joined []string
	for _, name := range names {
		if !path.IsAbs(name) {
			name = path.Join(dir, name)
		}
		joined = append(joined, name)
	}
	return joined
}

type reader struct {
	file string
	err  error
}

func (r *reader) check(node *yaml.Node, err error) {
	if err != nil && r.err == nil {
		r.err = shape.Errorf(shape.Pos{File: r.file, Line: int32(node.Line), Column: int32(node.Column)}, "%v", err)
	}
}

func (r *reader) text(node *yaml.Node) string {
	var text string
	if node.Decode(&text) != nil {
		r.check(node, errors.New("expected a single value"))
	}
	return text
}

func (r *reader) patterns(nodes []yaml.Node) shape.Patterns {
	var patterns shape.Patterns
	for i := range nodes {
		pattern := shape.Pattern(r.text(&nodes[i]))
		r.check(&nodes[i], pattern.Validate())
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (r *reader) terms(doc terms) (t gate.Terms) {
	var names []string
	var err error
	for i := range doc.Encodings {
		names = append(names, r.text(&doc.Encodings[i]))
		t.Encodings, err = compat.ParseEncodings(strings.Join(names, ","))
		r.check(&doc.Encodings[i], err)
	}
	if !doc.FailOn.IsZero() {
		t.FailOn, err = gate.ParseThreshold(r.text(&doc.FailOn))
		r.check(&doc.FailOn, err)
	}
	return t
}
