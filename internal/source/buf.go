package source

import (
	"errors"
	"io/fs"
	"path"

	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/yamlfile"
)

const (
	bufModuleFile    = "buf.yaml"
	bufWorkspaceFile = "buf.work.yaml"
)

// module is a buf module: an import root, and the part of it that is input.
type module struct {
	dir                string
	includes, excludes []string
	declaredIn         string
}

// bufConfig has the keys that say where sources are, from all versions of
// buf.yaml and buf.work.yaml.
type bufConfig struct {
	Version     string   `yaml:"version"`
	Directories []string `yaml:"directories"`
	Build       struct {
		Roots    []string `yaml:"roots"`
		Excludes []string `yaml:"excludes"`
	} `yaml:"build"`
	Modules []struct {
		Path     string   `yaml:"path"`
		Includes []string `yaml:"includes"`
		Excludes []string `yaml:"excludes"`
	} `yaml:"modules"`
}

func readBufConfig(files FileSystem, name string) (bufConfig, error) {
	data, err := files.ReadFile(name, yamlfile.MaxSize)
	if err != nil {
		return bufConfig{}, err
	}
	config, err := yamlfile.Decode[bufConfig](name, data, yamlfile.IgnoreUnknown)
	if v := config.Version; err == nil && v != "" && v != "v1beta1" && v != "v1" && v != "v2" {
		err = shape.Errorf(shape.Pos{File: name}, "unknown version %q: name the source folders as arguments, or as roots in wirefreeze.yaml", v)
	}
	return config, err
}

// bufModules returns the modules that the buf configuration in dir declares.
func bufModules(files FileSystem, dir string) ([]module, error) {
	name := path.Join(dir, bufWorkspaceFile)
	workspace, err := readBufConfig(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return modulesAt(files, dir, name)
	} else if err != nil {
		return nil, err
	}
	var modules []module
	for _, member := range joinAll(dir, workspace.Directories) {
		found, err := modulesAt(files, member, name)
		if err != nil {
			return nil, err
		}
		modules = append(modules, found...)
	}
	return modules, nil
}

// modulesAt reads dir/buf.yaml. A workspace member need not have one.
func modulesAt(files FileSystem, dir, workspace string) ([]module, error) {
	name := path.Join(dir, bufModuleFile)
	config, err := readBufConfig(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		return []module{{dir: dir, declaredIn: workspace}}, nil
	} else if err != nil {
		return nil, err
	}
	var modules []module
	for _, m := range config.Modules {
		modules = append(modules, module{path.Join(dir, m.Path), joinAll(dir, m.Includes), joinAll(dir, m.Excludes), name})
	}
	if len(modules) == 0 && len(config.Build.Roots) == 0 {
		config.Build.Roots = []string{"."}
	}
	for _, root := range joinAll(dir, config.Build.Roots) {
		modules = append(modules, module{dir: root, excludes: joinAll(dir, config.Build.Excludes), declaredIn: name})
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
