package load

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Settings say where a project's sources are.
type Settings struct {
	source.Selection
	// External names the types that may be missing with their imports.
	External shape.Patterns
}

// SettingsReader returns the settings that a folder has of its own, or nil.
type SettingsReader func(files source.FileSystem, dir string) (*Settings, error)

func (l *Loader) ownSettings(files source.FileSystem, dir string) (*Settings, error) {
	if l.ReadSettings == nil {
		return nil, nil
	}
	return l.ReadSettings(files, dir)
}

// with adds the settings of a folder that is a project of its own, such as
// another checkout. own may be nil.
func (settings Settings) with(own *Settings) Settings {
	if own == nil {
		return settings
	}
	if len(own.Paths) > 0 {
		settings.Paths = own.Paths
	}
	maps.Copy(own.Declared, settings.Declared)
	settings.Declared = own.Declared
	settings.Include = slices.Concat(own.Include, settings.Include)
	settings.Exclude = slices.Concat(own.Exclude, settings.Exclude)
	settings.External = slices.Concat(own.External, settings.External)
	return settings
}
