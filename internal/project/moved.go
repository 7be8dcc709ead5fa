package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Sources that a project did not have at its base are either new, or have come
// from another project. A contract goes where its sources go, whether or not its
// old folder was deleted.

// ownSources is what the project's inputs hold today.
type ownSources struct {
	packages map[shape.Name]bool
	// alreadyFrozen are the packages that the project had frozen itself at the base.
	alreadyFrozen map[shape.Name]bool
	// files has the identity of each on the disk. It is empty if the inputs are
	// not in the work tree, as a revision or a descriptor set is not.
	files map[string]bool
}

func (p *Project) ownSources(current *shape.Contract, alreadyFrozen map[shape.Name]bool) ownSources {
	ours := ownSources{packages: current.OwnPackages(), alreadyFrozen: alreadyFrozen, files: map[string]bool{}}
	for name := range fileNames(current) {
		if _, err := p.disk.Stat(name); err == nil && source.IsProto(name) {
			ours.files[p.disk.Identity(name)] = true
		}
	}
	return ours
}

// fileNames returns the files in which the inputs declare anything.
func fileNames(c *shape.Contract) map[string]bool {
	names := map[string]bool{}
	c.EachOwn(func(_ shape.Name, pos shape.Pos) { names[pos.File] = true })
	return names
}

// hasNewSources reports whether the project has a package or a file that it lacked
// at the base. That spares most checks the search for other projects.
func hasNewSources(then baseCommit, current *shape.Contract, alreadyFrozen map[shape.Name]bool) bool {
	for pkg := range current.OwnPackages() {
		if !alreadyFrozen[pkg] {
			return true
		}
	}
	for name := range fileNames(current) {
		if _, err := then.files.Stat(name); err != nil {
			return true
		}
	}
	return false
}

// fate is what has become of another project's contract since the base.
type fate uint8

const (
	// unrelated is for sources that have stayed, or of which some have gone to a third place.
	unrelated fate = iota
	// cameHere means that this project has taken over one of its packages.
	cameHere
	// vanished is for sources that have all left their place, for an unknown one.
	vanished
)

// inheritedFolders returns what other projects had frozen of this one's sources.
func (p *Project) inheritedFolders(
	ctx context.Context, then baseCommit, own []baseFolder, ours ownSources,
) ([]baseFolder, error) {
	paths, err := then.frozenFolders()
	if err != nil {
		return nil, err
	}
	byFate := map[fate][]baseFolder{}
	for _, frozen := range paths {
		if slices.ContainsFunc(own, func(f baseFolder) bool { return then.isSame(f.path, frozen) }) {
			continue
		}
		folder, fate, err := p.follow(ctx, then, frozen, ours)
		if err != nil {
			return nil, err
		}
		byFate[fate] = append(byFate[fate], folder)
	}
	if len(byFate[cameHere]) > 0 || len(own) > 0 {
		return byFate[cameHere], nil
	}
	// One project is new and another has vanished: it may have moved, and renamed its packages.
	gone := byFate[vanished]
	if len(gone) > 1 {
		const format = "there is no frozen contract in %s, and the sources of those in %s and %s have gone since: " +
			"move one project at a time"
		return nil, fmt.Errorf(format, p.frozenFolder(), gone[0].path, gone[1].path)
	}
	return gone, nil
}

// follow finds the fate of another project's frozen folder. The contract that it
// returns leaves out the packages that have stayed with that project.
func (p *Project) follow(
	ctx context.Context, then baseCommit, frozen string, ours ownSources,
) (baseFolder, fate, error) {
	trail, err := p.trailOf(ctx, then, frozen, ours)
	if err != nil || trail == nil {
		return baseFolder{}, unrelated, err
	}
	contract, err := then.contractIn(ctx, frozen)
	if err != nil {
		return baseFolder{}, unrelated, err
	}
	staying := map[shape.Name]bool{}
	var anyCame, anyLeft bool
	for pkg := range contract.OwnPackages() {
		moves := trail.packages[pkg]
		hasGone := moves[deleted] || trail.isFolderDeleted
		// Without files of our own to go by, the package's name must do.
		isTakenOver := moves[adopted] || len(ours.files) == 0
		switch {
		case ours.packages[pkg] && (hasGone || isTakenOver && !ours.alreadyFrozen[pkg]):
			anyCame = true
		case moves[stayed] && !trail.isFolderDeleted:
			staying[pkg] = true
		default:
			anyLeft = anyLeft || hasGone
		}
	}
	folder := baseFolder{path: frozen, project: trail.project}
	folder.contract, err = withoutPackages(ctx, contract, staying)
	switch {
	case anyCame:
		return folder, cameHere, err
	case anyLeft && len(staying) == 0:
		return folder, vanished, err
	}
	return folder, unrelated, err
}
