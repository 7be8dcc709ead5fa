package project

import (
	"context"
	"path"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// move is what has happened to one source file since the base.
type move uint8

const (
	stayed move = iota
	// deleted is for a file that is gone from its place.
	deleted
	// adopted is for a file that is in its place, and is this project's input.
	adopted
)

// trail is what has happened to another project since the base.
type trail struct {
	project         string
	isFolderDeleted bool
	// packages has the moves of each package's files.
	packages map[shape.Name]map[move]bool
}

// trailOf returns nil for a project that plainly has nothing to do with this one.
func (p *Project) trailOf(ctx context.Context, then baseCommit, frozen string, ours ownSources) (*trail, error) {
	filesToday, err := load.FrozenFiles(p.disk, frozen)
	if err != nil {
		return nil, err
	}
	t := &trail{isFolderDeleted: len(filesToday) == 0}
	t.project, err = then.projectOf(frozen)
	if err != nil {
		return nil, err
	}
	sources, err := then.sourcesOf(ctx, t.project)
	if err != nil {
		return nil, err
	}
	moves, err := p.movesOf(sources, ours)
	if err != nil {
		return nil, err
	}
	shared := ours.packagesNamedBy(filesToday)
	if !t.isFolderDeleted && len(shared) == 0 && len(moves[stayed]) == len(sources) {
		return nil, nil
	}
	t.packages, err = then.byPackage(moves)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(shared, func(pkg shape.Name) bool { return t.packages[pkg] == nil }) {
		return t, nil
	}
	// The command line named sources outside the project's folder, so they may be anywhere.
	t.packages, err = p.movesInRepository(then, ours)
	return t, err
}

func (p *Project) movesInRepository(then baseCommit, ours ownSources) (map[shape.Name]map[move]bool, error) {
	sources, err := then.filesBelow(then.files.Top(), source.IsProto)
	if err != nil {
		return nil, err
	}
	moves, err := p.movesOf(sources, ours)
	if err != nil {
		return nil, err
	}
	return then.byPackage(moves)
}

// packagesNamedBy returns those of the project's packages that some frozen files are named after.
func (s ownSources) packagesNamedBy(frozenFiles []string) []shape.Name {
	var named []shape.Name
	for pkg := range s.packages {
		isNamed := func(file string) bool { return path.Base(file) == lockfile.FileName(pkg) }
		if slices.ContainsFunc(frozenFiles, isNamed) {
			named = append(named, pkg)
		}
	}
	return named
}

// movesOf sorts source files of the base by what has happened to them.
func (p *Project) movesOf(sources []string, ours ownSources) (map[move][]string, error) {
	moves := map[move][]string{}
	for _, name := range sources {
		_, err := p.disk.Stat(name)
		switch {
		case source.IsAbsent(err):
			moves[deleted] = append(moves[deleted], name)
		case err != nil:
			return nil, err
		case ours.files[p.disk.Identity(name)]:
			moves[adopted] = append(moves[adopted], name)
		default:
			moves[stayed] = append(moves[stayed], name)
		}
	}
	return moves, nil
}

// byPackage returns the moves of each package's files.
func (c baseCommit) byPackage(moves map[move][]string) (map[shape.Name]map[move]bool, error) {
	byPackage := map[shape.Name]map[move]bool{}
	for m, names := range moves {
		packages, err := c.packagesOf(names)
		if err != nil {
			return nil, err
		}
		for pkg := range packages {
			if byPackage[pkg] == nil {
				byPackage[pkg] = map[move]bool{}
			}
			byPackage[pkg][m] = true
		}
	}
	return byPackage, nil
}
