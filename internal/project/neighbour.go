package project

import (
	"context"
	"path"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/load/git"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// neighbour is another frozen folder of the base, and what has become of its project.
type neighbour struct {
	folder baseFolder
	// isDeleted is set if the frozen folder is gone.
	isDeleted bool
	// had are the packages of the project's sources at the base.
	had map[shape.Name]bool
	// keeps are those of its sources today, and shares those that are our inputs too.
	keeps, shares map[shape.Name]bool
}

// hasGivenUp reports whether a package that has arrived here is the neighbour's
// old one. If we had frozen it ourselves, it must have left the neighbour altogether.
func (n *neighbour) hasGivenUp(pkg shape.Name, alreadyFrozen bool) bool {
	if alreadyFrozen {
		return n.had[pkg] && !n.keeps[pkg] && !n.shares[pkg]
	}
	return n.isDeleted || n.had[pkg] && !n.keeps[pkg]
}

// isOver reports whether the project guards nothing of its own any more.
func (n *neighbour) isOver() bool { return n.isDeleted || len(n.keeps) == 0 }

// hasVanished reports whether the project is over, and has lost some package.
func (n *neighbour) hasVanished() bool {
	if n.isDeleted {
		return true
	}
	for pkg := range n.had {
		if !n.shares[pkg] {
			return n.isOver()
		}
	}
	return false
}

// abandoned returns the packages whose sources the project has lost, and which its
// frozen folder still declares: nobody has answered for them there.
func (n *neighbour) abandoned(ctx context.Context, disk source.Disk) ([]shape.Name, error) {
	today, err := lockfile.Open(ctx, disk.Path(n.folder.path))
	if err != nil {
		return nil, err
	}
	var packages []shape.Name
	for pkg := range today.Contract.OwnPackages() {
		if n.had[pkg] && !n.keeps[pkg] {
			packages = append(packages, pkg)
		}
	}
	return packages, nil
}

// handOver returns the folder with the packages that we take from it. From a
// project that is over we take them all, since nobody else would miss one.
func (n *neighbour) handOver(ctx context.Context, then baseCommit, taken []shape.Name) (baseFolder, error) {
	folder := n.folder
	contract, err := then.contractIn(ctx, folder.path)
	if err != nil || n.isOver() {
		folder.contract = contract
		return folder, err
	}
	others := contract.OwnPackages()
	for _, pkg := range taken {
		delete(others, pkg)
	}
	folder.contract, err = withoutPackages(ctx, contract, others)
	return folder, err
}

// neighbourAt looks at the folder of some frozen files of the base. It returns nil
// if they are no contract, or if a sparse checkout hides what has become of them.
func (p *Project) neighbourAt(
	ctx context.Context, then baseCommit, frozenFiles []string, arrived arrivals,
) (*neighbour, error) {
	frozen := path.Dir(frozenFiles[0])
	text, err := readIfUsable(then.files, frozenFiles[0], lockfile.MaxFileSize)
	if err != nil || !lockfile.IsFrozenText(text) {
		return nil, err
	}
	isHidden, err := then.repository.IsOutsideCheckout(ctx, then.files.Identity(frozen))
	if err != nil || isHidden {
		return nil, err
	}
	filesToday, err := load.FrozenFiles(p.disk, frozen)
	if err != nil {
		return nil, err
	}
	n := &neighbour{isDeleted: len(filesToday) == 0}
	n.folder, err = then.locate(frozen)
	if err != nil {
		return nil, err
	}
	before, err := sourcesOf(ctx, then.files, n.folder.project, nil)
	if err != nil {
		return nil, err
	}
	n.had, err = packagesOf(then.files, before)
	if err != nil {
		return nil, err
	}
	theirs, ours, err := p.sourcesToday(ctx, n.folder.project, arrived)
	if err != nil {
		return nil, err
	}
	n.keeps, err = packagesOf(p.disk, theirs)
	if err != nil {
		return nil, err
	}
	n.shares, err = packagesOf(p.disk, ours)
	return n, err
}

// sourcesToday divides the sources of the project in a folder into those that only
// it has, and those that are our inputs too.
func (p *Project) sourcesToday(ctx context.Context, dir string, arrived arrivals) (theirs, ours []string, err error) {
	sources, err := sourcesOf(ctx, p.disk, dir, git.IgnoreLister(ctx, p.disk))
	if err != nil {
		return nil, nil, err
	}
	isOurs := map[string]bool{}
	for name := range arrived.files {
		if _, err := p.disk.Stat(name); err == nil && source.IsProto(name) {
			isOurs[p.disk.Identity(name)] = true
		}
	}
	// A revision or a descriptor set names no file here, and stands for our own folder.
	if len(isOurs) == 0 && p.disk.Identity(dir) == p.disk.Identity(".") {
		return nil, sources, nil
	}
	for _, name := range sources {
		if isOurs[p.disk.Identity(name)] {
			ours = append(ours, name)
		} else {
			theirs = append(theirs, name)
		}
	}
	return theirs, ours, nil
}

// sourcesOf returns the source files of the project in a folder. Where its
// settings do not lead to them, every source in the folder counts.
func sourcesOf(
	ctx context.Context, files source.FileSystem, dir string, listIgnored source.IgnoreLister,
) ([]string, error) {
	settings, err := config.Read(files, dir)
	if err == nil {
		selection := source.Selection{Paths: settings.Paths, Exclude: settings.Exclude}
		if len(selection.Paths) == 0 {
			selection.Paths = []string{dir}
		}
		var tree *source.Tree
		tree, err = source.Find(ctx, files, selection, listIgnored)
		if err == nil {
			return tree.Inputs, nil
		}
	}
	if isGitFailure(err) || ctx.Err() != nil {
		return nil, err
	}
	return filesBelow(files, dir, source.IsProto)
}

// packagesOf returns the packages in which some source files declare anything.
func packagesOf(files source.FileSystem, names []string) (map[shape.Name]bool, error) {
	packages := map[shape.Name]bool{}
	for _, name := range names {
		data, err := readIfUsable(files, name, parse.MaxFileSize)
		if err != nil {
			return nil, err
		}
		// Nothing is frozen from a file that does not parse.
		file, err := load.ReduceFile(name, data)
		if err == nil && len(file.Messages)+len(file.Enums)+len(file.Services) > 0 {
			packages[file.Package] = true
		}
	}
	return packages, nil
}
