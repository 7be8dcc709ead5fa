// Package load turns an input, as a user names it, into a contract.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/reflection"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Loader reads inputs under one project's settings.
type Loader struct {
	Disk     source.Disk
	Settings Settings
	// ReadSettings lets a folder or a revision that has settings of its own say
	// where its sources are. Without it, none has any.
	ReadSettings SettingsReader
	// Progress is as for parse.Sources.
	Progress func(done, total int)
	// Reduce stands in for ReduceFile if it is set, as a cache does.
	Reduce Reducer
	// Headers go to a server that is an input, each as "Name: value".
	Headers []string
	// Observe, if set, hears of each input file or folder before it is read.
	Observe func(path string)
}

// Load returns the contract that the inputs make up together; with none, the
// project's. It is an error for it to be blank. It may be empty, which only a
// comparison can tell from a wrong input: see RequireDefinitions.
func (l *Loader) Load(ctx context.Context, inputs ...string) (*shape.Contract, error) {
	if slices.Contains(inputs, "") {
		return nil, errors.New(`an input is empty; write "." for the current folder`)
	}
	contract, err := l.load(ctx, inputs)
	if err != nil {
		return nil, err
	}
	return l.nonBlank(inputs, contract)
}

func (l *Loader) load(ctx context.Context, inputs []string) (*shape.Contract, error) {
	remote := slices.IndexFunc(inputs, IsRemote)
	switch {
	case remote < 0:
		return l.paths(ctx, l.workTree(ctx), inputs)
	case len(inputs) > 1:
		return nil, fmt.Errorf("%s: a revision or a server must be the only input", inputs[remote])
	case reflection.IsAddress(inputs[0]):
		return l.server(ctx, inputs[0])
	}
	return l.revision(ctx, inputs[0])
}

// IsRemote reports whether an input is a git revision or a server, and no path.
func IsRemote(input string) bool {
	return strings.HasPrefix(input, gitPrefix) || reflection.IsAddress(input)
}

// LoadSnapshot is Load for all the sources in a snapshot. It reads no disk.
func (l *Loader) LoadSnapshot(ctx context.Context, files *source.Snapshot) (*shape.Contract, error) {
	contract, err := l.sources(ctx, origin{files: files}, l.Settings)
	if err != nil {
		return nil, err
	}
	return l.nonBlank(nil, contract)
}

var errNoDefinitions = errors.New("no definitions: found no message, enum or rpc that is not excluded")

// nonBlank returns the contract, unless the inputs do not even declare a package.
func (l *Loader) nonBlank(inputs []string, contract *shape.Contract) (*shape.Contract, error) {
	if Standalone(contract).Blank() {
		return nil, l.noDefinitions(inputs)
	}
	return contract, nil
}

// RequireDefinitions refuses the contract of some inputs if it defines nothing,
// unless it has emptied a package of one of those that it is to be compared with.
func (l *Loader) RequireDefinitions(inputs []string, contract *shape.Contract, others ...*shape.Contract) error {
	if Standalone(contract).Empty() && !slices.ContainsFunc(others, contract.EmptiesPackageOf) {
		return l.noDefinitions(inputs)
	}
	return nil
}

func (l *Loader) noDefinitions(inputs []string) error {
	names := cmp.Or(strings.Join(l.inputsOrRoots(inputs), ", "), ".")
	return inputErrorf(names, "%w", errNoDefinitions)
}

func (l *Loader) inputsOrRoots(inputs []string) []string {
	if len(inputs) == 0 {
		return l.Settings.Paths
	}
	return inputs
}
