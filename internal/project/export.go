package project

import (
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild/export"
)

// Export writes a contract to a new or empty folder, as a project of its own.
func Export(c *shape.Contract, dir string) (export.Result, error) {
	// The settings keep imported types imported, should wirefreeze read the folder.
	settings := "exclude: " + rebuild.ImportedFolder + "\n"
	return export.Write(c, dir, map[string]string{config.FileName: settings})
}
