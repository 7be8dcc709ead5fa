package project

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// A package that has arrived in a project since its base is either new, or has
// come from another project. A contract goes where its sources go, whether or not
// its old folder was deleted. A project that still has a package keeps guarding
// it, so a copy inherits nothing.

// arrivals is what a project has gained since its base.
type arrivals struct {
	// packages were not frozen by the project then, or have only new files.
	packages []shape.Name
	// alreadyFrozen are the packages in the project's own folder then.
	alreadyFrozen map[shape.Name]bool
	// files are those in which the project declares anything today.
	files map[string]bool
}

func findArrivals(then baseCommit, current *shape.Contract, own []baseFolder) arrivals {
	a := arrivals{alreadyFrozen: map[shape.Name]bool{}, files: map[string]bool{}}
	for _, folder := range own {
		maps.Copy(a.alreadyFrozen, folder.contract.OwnPackages())
	}
	hadFile := map[shape.Name]bool{}
	current.EachOwn(func(pkg shape.Name, pos shape.Pos) {
		isNewName := !a.files[pos.File]
		a.files[pos.File] = true
		if isNewName && !hadFile[pkg] {
			_, err := then.files.Stat(pos.File)
			hadFile[pkg] = err == nil // If it cannot be told, searching is the safe side.
		}
	})
	for pkg, had := range hadFile {
		if !had || !a.alreadyFrozen[pkg] {
			a.packages = append(a.packages, pkg)
		}
	}
	return a
}

// namedBy returns the arrived packages that some frozen files are named after.
func (a arrivals) namedBy(frozenFiles []string) []shape.Name {
	names := map[string]bool{}
	for _, file := range frozenFiles {
		names[path.Base(file)] = true
	}
	var named []shape.Name
	for _, pkg := range a.packages {
		if names[lockfile.FileName(pkg)] {
			named = append(named, pkg)
		}
	}
	return named
}

// inheritedFolders returns what other projects had frozen of this one's sources.
func (p *Project) inheritedFolders(
	ctx context.Context, then baseCommit, own []baseFolder, arrived arrivals,
) ([]baseFolder, error) {
	frozenFiles, err := then.frozenFilesByFolder()
	if err != nil {
		return nil, err
	}
	var inherited, vanished []baseFolder
	for _, frozen := range slices.Sorted(maps.Keys(frozenFiles)) {
		isOwn := slices.ContainsFunc(own, func(f baseFolder) bool { return then.isSame(f.path, frozen) })
		candidates := arrived.namedBy(frozenFiles[frozen])
		if isOwn || len(own) > 0 && len(candidates) == 0 {
			continue
		}
		other, err := p.neighbourAt(ctx, then, frozenFiles[frozen], arrived)
		if err != nil {
			return nil, err
		}
		if other == nil {
			continue
		}
		taken := slices.DeleteFunc(candidates, func(pkg shape.Name) bool {
			return !other.hasGivenUp(pkg, arrived.alreadyFrozen[pkg])
		})
		if len(taken) == 0 && (len(own) > 0 || !other.hasVanished()) {
			continue
		}
		if len(own) == 0 && !other.isOver() {
			// This may be that project, moved, and its old folder may be checked no more.
			abandoned, err := other.abandoned(ctx, p.disk)
			if err != nil {
				return nil, err
			}
			taken = append(taken, abandoned...)
		}
		folder, err := other.handOver(ctx, then, taken)
		if err != nil {
			return nil, err
		}
		if len(taken) > 0 {
			inherited = append(inherited, folder)
		} else {
			vanished = append(vanished, folder)
		}
	}
	switch {
	case len(inherited) > 0:
		return inherited, nil
	case len(vanished) > 1:
		const format = "there is no frozen contract in %s, and the projects of those in %s and %s have gone since: " +
			"move one project at a time"
		return nil, fmt.Errorf(format, p.frozenFolder(), vanished[0].path, vanished[1].path)
	}
	// One project is new and another has vanished: it may have moved, and renamed its packages.
	return vanished, nil
}
