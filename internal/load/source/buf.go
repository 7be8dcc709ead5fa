package source

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/yamlfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const (
	bufModuleFile    = "buf.yaml"
	bufWorkspaceFile = "buf.work.yaml"
)

// module is a buf module: an import root, and the part of it that is input.
type module struct {
	dir      string
	includes []string
	excludes []string
	declared shape.Pos
}

// mayInclude reports whether a file is among the module's inputs, or a folder may
// hold some. A module that lists no includes has all its files as inputs.
func (m *module) mayInclude(name string) bool {
	overlaps := func(dir string) bool { return contains(dir, name) || contains(name, dir) }
	return len(m.includes) == 0 || slices.ContainsFunc(m.includes, overlaps)
}

func isBufConfig(entry fs.DirEntry) bool {
	return entry.Name() == bufModuleFile || entry.Name() == bufWorkspaceFile
}

// bufConfig has the keys that say where sources are, from all versions of
// buf.yaml and buf.work.yaml.
type bufConfig struct {
	Version     yamlfile.Text   `yaml:"version"`
	Directories []yamlfile.Text `yaml:"directories"`
	Build       struct {
		Roots    []yamlfile.Text `yaml:"roots"`
		Excludes []string        `yaml:"excludes"`
	} `yaml:"build"`
	Modules []struct {
		Path     yamlfile.Text `yaml:"path"`
		Includes []string      `yaml:"includes"`
		Excludes []string      `yaml:"excludes"`
	} `yaml:"modules"`
}

func readBufConfig(files FileSystem, name string) (bufConfig, error) {
	data, err := ReadSettingsFile(files, name)
	if err != nil {
		return bufConfig{}, err
	}
	config, err := yamlfile.Decode[bufConfig](name, data, yamlfile.IgnoreUnknown)
	if err != nil {
		return bufConfig{}, err
	}
	switch version := config.Version; version.Value {
	case "", "v1beta1", "v1", "v2":
		return config, nil
	default:
		const help = "name the source folders as arguments, or as roots in wirefreeze.yaml"
		return bufConfig{}, shape.Errorf(version.Pos(name), "unknown version %q: %s", version.Value, help)
	}
}

// bufModules returns the modules that the buf configuration in dir declares.
func bufModules(files FileSystem, dir string) ([]module, error) {
	name := path.Join(dir, bufWorkspaceFile)
	workspace, err := readBufConfig(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return modulesAt(files, dir, shape.Pos{File: name})
	} else if err != nil {
		return nil, err
	}
	var modules []module
	for _, member := range workspace.Directories {
		found, err := modulesAt(files, path.Join(dir, member.Value), member.Pos(name))
		if err != nil {
			return nil, err
		}
		modules = append(modules, found...)
	}
	return modules, nil
}

// modulesAt reads dir/buf.yaml. A workspace member need not have one.
func modulesAt(files FileSystem, dir string, member shape.Pos) ([]module, error) {
	name := path.Join(dir, bufModuleFile)
	config, err := readBufConfig(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return []module{{dir: dir, declared: member}}, nil
	} else if err != nil {
		return nil, err
	}
	var modules []module
	for _, m := range config.Modules {
		modules = append(modules, module{
			dir:      path.Join(dir, m.Path.Value),
			includes: joinAll(dir, m.Includes),
			excludes: joinAll(dir, m.Excludes),
			declared: m.Path.Pos(name),
		})
	}
	if len(modules) == 0 && len(config.Build.Roots) == 0 {
		config.Build.Roots = []yamlfile.Text{{Value: "."}}
	}
	for _, root := range config.Build.Roots {
		modules = append(modules, module{
			dir:      path.Join(dir, root.Value),
			excludes: joinAll(dir, config.Build.Excludes),
			declared: root.Pos(name),
		})
	}
	return modules, nil
}

func joinAll(dir string, names []string) []string {
	joined := make([]string, len(names))
	for i, name := range names {
		joined[i] = path.Join(dir, name)
	}
	return joined
}

// ModuleExcludes returns the folders that the working folder's buf.yaml leaves
// out, as import paths.
func ModuleExcludes(files FileSystem) ([]string, error) {
	modules, err := bufModules(files, ".")
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, m := range modules {
		for _, dir := range m.excludes {
			dirs = append(dirs, strings.TrimPrefix(dir, m.dir+"/"))
		}
	}
	return dirs, nil
}
