package parse

import (
	"context"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Sources is a set of files to compile.
type Sources struct {
	// Inputs are the files whose definitions are the contract.
	Inputs []string
	// Load reduces one file. It is called from several goroutines at once.
	Load func(path string) (*File, error)
	// Locate returns the file that an import in the file from refers to.
	Locate func(from, importPath string) (path string, ok bool)
	// External names the types that may be missing with their imports.
	External shape.Patterns
	// Progress, if set, hears how many of the files found so far are read. It
	// is called from several goroutines at once.
	Progress func(done, total int)
}

// Compile returns the wire shape of the inputs and of all that they reach. The
// result may be empty; it has no memory.
func Compile(ctx context.Context, sources Sources) (*shape.Contract, error) {
	units, err := loadUnits(ctx, sources)
	if err != nil {
		return nil, err
	}
	if err := findImportCycle(units); err != nil {
		return nil, err
	}
	return link(units, sources.External)
}
