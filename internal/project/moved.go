package project

import (
	"context"
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// A package that a project had not frozen at its base is either new, or has come
// from another project. The sources tell which: a contract goes where they go,
// whether or not its old folder was deleted.

// fate is what has become of the sources of another project since the base.
type fate uint8

const (
	// unrelated sources have stayed, or some have gone to a third place.
	unrelated fate = iota
	// cameHere means that this project now declares one of their packages.
	cameHere
	// vanished sources have all left their place, and none of their packages is here.
	vanished
)

// formerContract is a frozen folder of another project at the base.
type formerContract struct {
	folder string
	fate   fate
	// contract leaves out the packages that have stayed with that project.
	contract *shape.Contract
}

// inheritedContracts returns what was frozen elsewhere of the project's sources.
// ownFolder is empty if the project had no frozen folder at the base.
func (p *Project) inheritedContracts(
	ctx context.Context, then baseCommit, ownFolder string, current *shape.Contract,
) ([]formerContract, error) {
	folders, err := then.frozenFolders()
	if err != nil {
		return nil, err
	}
	ours := p.ownSources(current)
	byFate := map[fate][]formerContract{}
	for _, folder := range folders {
		if ownFolder != "" && then.isSame(folder, ownFolder) {
			continue
		}
		former, err := p.formerContract(ctx, then, folder, ours)
		if err != nil {
			return nil, err
		}
		byFate[former.fate] = append(byFate[former.fate], former)
	}
	if len(byFate[cameHere]) > 0 || ownFolder != "" {
		return byFate[cameHere], nil
	}
	// One project is new and another has vanished: it may have moved, and renamed its packages.
	gone := byFate[vanished]
	if len(gone) > 1 {
		const format = "there is no frozen contract in %s, and the sources of those in %s and %s have gone since: " +
			"move one project at a time"
		return nil, fmt.Errorf(format, p.frozenFolder(), gone[0].folder, gone[1].folder)
	}
	return gone, nil
}

// ownSources is what the project's inputs hold today.
type ownSources struct {
	packages map[shape.Name]bool
	// files has each one's identity on the disk.
	files map[string]bool
}

func (p *Project) ownSources(current *shape.Contract) ownSources {
	names := map[string]bool{}
	current.EachOwn(func(_ shape.Name, pos shape.Pos) { names[pos.File] = true })
	ours := ownSources{packages: current.OwnPackages(), files: map[string]bool{}}
	for name := range names {
		ours.files[p.disk.Identity(name)] = true
	}
	return ours
}

// formerContract reads a folder only if its project has lost some sources.
func (p *Project) formerContract(
	ctx context.Context, then baseCommit, folder string, ours ownSources,
) (formerContract, error) {
	staying, leaving, err := p.divideSources(ctx, then, folder, ours)
	if err != nil {
		return formerContract{}, err
	}
	filesToday, err := load.FrozenFiles(p.disk, folder)
	if err != nil {
		return formerContract{}, err
	}
	isDeleted := len(filesToday) == 0
	if isDeleted {
		staying = nil
	} else if len(leaving) == 0 {
		return formerContract{}, nil
	}
	stayed, err := then.packagesOf(staying)
	if err != nil {
		return formerContract{}, err
	}
	left, err := then.packagesOf(leaving)
	if err != nil {
		return formerContract{}, err
	}
	contract, err := then.contractIn(ctx, folder)
	if err != nil {
		return formerContract{}, err
	}

	texts := lockfile.Format(contract)
	former := formerContract{folder: folder}
	anyStayed := false
	for pkg := range contract.OwnPackages() {
		switch {
		case ours.packages[pkg] && (left[pkg] || isDeleted):
			former.fate = cameHere
		case stayed[pkg]:
			anyStayed = true
			delete(texts, pkg)
		}
	}
	if former.fate != cameHere && !anyStayed {
		former.fate = vanished
	}
	former.contract, err = texts.Contract(ctx)
	return former, err
}

// divideSources divides the sources that a frozen folder's project had at the base.
// Those that are leaving are gone from their place today, or are this project's.
func (p *Project) divideSources(
	ctx context.Context, then baseCommit, folder string, ours ownSources,
) (staying, leaving []string, err error) {
	sources, err := then.sourcesOf(ctx, folder)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range sources {
		_, err := p.disk.Stat(name)
		switch {
		case source.IsAbsent(err) || ours.files[p.disk.Identity(name)]:
			leaving = append(leaving, name)
		case err != nil:
			return nil, nil, err
		default:
			staying = append(staying, name)
		}
	}
	return staying, leaving, nil
}
