package source

import (
	"path"
	"path/filepath"
	"strings"
)

// IsProto reports whether a file is a source by its name, in any letter case.
func IsProto(name string) bool { return strings.EqualFold(path.Ext(name), ".proto") }

func clean(name string) string { return path.Clean(filepath.ToSlash(name)) }

// contains reports whether name is dir or lies below it.
func contains(dir, name string) bool {
	if dir == "." {
		return !path.IsAbs(name) && name != ".." && !strings.HasPrefix(name, "../")
	}
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
