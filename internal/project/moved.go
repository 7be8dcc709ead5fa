package project

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// A project that had no frozen folder at its base is either new, or has come from
// somewhere else. Its sources tell which: a contract goes where they go, whether
// or not its old folder was deleted.

// formerContract is a frozen folder of the base whose sources have gone, in whole
// or in part, from the project that it belonged to.
type formerContract struct {
	folder string
	// texts leaves out the packages that have stayed with that project.
	texts lockfile.Texts
	// cameHere is set if this project declares one of the packages that have gone.
	cameHere bool
	// abandoned is set if no package has stayed.
	abandoned bool
}

// movedContract returns what was frozen elsewhere of the project's sources, and
// the folders that held it.
func (p *Project) movedContract(
	ctx context.Context, then baseCommit, current *shape.Contract,
) (*shape.Contract, []string, error) {
	candidates, err := then.frozenFolders()
	if err != nil {
		return nil, nil, err
	}
	ours := p.ownSources(current)
	var arrived, abandoned []formerContract
	for _, folder := range candidates {
		former, err := p.formerContract(ctx, then, folder, ours)
		switch {
		case err != nil:
			return nil, nil, err
		case former.cameHere:
			arrived = append(arrived, former)
		case former.abandoned:
			abandoned = append(abandoned, former)
		}
	}
	if len(arrived) == 0 {
		// The project may have renamed its packages on the way.
		arrived = abandoned
		if len(abandoned) > 1 {
			const format = "there is no frozen contract in %s, and the sources of those in %s have gone since: " +
				"move one project at a time"
			return nil, nil, fmt.Errorf(format, p.frozenFolder(), strings.Join(foldersOf(abandoned), " and "))
		}
	}
	texts := lockfile.Texts{}
	for _, former := range arrived {
		maps.Copy(texts, former.texts)
	}
	contract, err := texts.Contract(ctx)
	return contract, foldersOf(arrived), err
}

func foldersOf(contracts []formerContract) []string {
	var folders []string
	for _, former := range contracts {
		folders = append(folders, former.folder)
	}
	return folders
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

// formerContract returns the zero value for a folder whose project has kept its sources.
func (p *Project) formerContract(
	ctx context.Context, then baseCommit, folder string, ours ownSources,
) (formerContract, error) {
	staying, leaving, err := p.sourceFates(ctx, then, folder, ours)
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

	former := formerContract{folder: folder, texts: lockfile.Format(contract), abandoned: true}
	for pkg := range contract.OwnPackages() {
		switch {
		case ours.packages[pkg] && (left[pkg] || isDeleted):
			former.cameHere = true
		case stayed[pkg]:
			former.abandoned = false
			delete(former.texts, pkg)
		}
	}
	return former, nil
}

// sourceFates divides the sources that a frozen folder's project had at the base.
// Those that are leaving are gone from their place today, or are this project's.
func (p *Project) sourceFates(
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
