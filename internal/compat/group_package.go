package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// packageRename is the name of a package on each side.
type packageRename namePair

// renamedPackages groups the findings about what only changed its package.
func renamedPackages(findings []*Finding) []*Group {
	// Each rename has one of these. Most comparisons have none, and skip the search.
	losesName := func(f *Finding) bool {
		return slices.Contains([]Rule{RPCRemoved, TypeRenamed}, f.Rule) || isRenamedExtension(f)
	}
	if !slices.ContainsFunc(findings, losesName) {
		return nil
	}
	byPackage := map[shape.Name]packageRename{}
	for _, rename := range matchPackages(findings[0].Of.Old, findings[0].Of.New) {
		byPackage[rename.old] = rename
		byPackage[rename.new] = rename
	}
	renameBehind := func(f *Finding) (packageRename, bool) {
		rename, isRenamed := byPackage[f.Package]
		return rename, isRenamed && rename.explains(f)
	}
	var groups []*Group
	for _, b := range bucketsBy(findings, renameBehind) {
		groups = append(groups, b.key.group(b.findings))
	}
	return groups
}

func isRenamedExtension(f *Finding) bool {
	return f.hasOnly(FieldRenamed) && f.Site.OldField.IsExtension() && f.Site.NewField.IsExtension()
}

// explains reports whether the rename is all that a finding is about.
func (r packageRename) explains(f *Finding) bool {
	before, after := f.Of.Old, f.Of.New
	switch {
	case f.Rule == RPCRemoved:
		return sameCall(f.Site.OldRPC, after.RPCs[r.newName(f.Subject)])
	case f.Rule == RPCAdded:
		return sameCall(before.RPCs[r.oldName(f.Subject)], f.Site.NewRPC)
	case f.rename != nil:
		// What differs inside a renamed type has findings of its own.
		return f.oldPackage == r.old && r.newName(f.rename.oldName) == f.rename.newName && !f.Site.AreDisjoint
	case isRenamedExtension(f):
		was := f.Site.OldField
		return was.Package == r.old && r.newName(was.FullName("")) == f.Subject
	}
	return false
}

// newName returns the name that something in the old package has in the new one.
func (r packageRename) newName(name shape.Name) shape.Name { return moveName(name, r.old, r.new) }

// oldName is the reverse of newName.
func (r packageRename) oldName(name shape.Name) shape.Name { return moveName(name, r.new, r.old) }

func moveName(name, from, to shape.Name) shape.Name {
	local, _ := name.Within(from)
	return to.Append(local)
}

// sameCall reports whether both rpcs exist, and differ only in packages.
func sameCall(was, is *shape.RPC) bool { return was != nil && is != nil && callKey(was) == callKey(is) }

func (r packageRename) group(members []*Finding) *Group {
	g := &Group{
		Kind: PackageRenamed, Subject: r.new, Members: members,
		Title: "was renamed from " + string(r.old),
	}
	remedy := fmt.Sprintf("Name the package %[1]s again. If peers are to move to %[2]s, "+
		"add that beside it, and remove %[1]s once none uses it.", r.old, r.new)
	switch {
	case r.old == "":
		g.Title = "now has what was in no package"
		remedy = "Take out the `package` statement again."
	case r.new == "":
		g.Subject = r.old
		g.Title = "is gone, and what it had is in no package"
		remedy = fmt.Sprintf("Put back `package %s;`", r.old)
	}
	g.advise(Advice{Remedy: remedy})
	if slices.ContainsFunc(members, func(f *Finding) bool { return f.Rule == RPCRemoved }) {
		g.advise(Advice{Effect: "The package is in the path of each rpc, so every call fails with UNIMPLEMENTED."})
		g.Rollout = renamedPathsRollout
	}
	isSoughtByName := func(f *Finding) bool { return f.Rule == TypeRenamed && f.Impact.usual() != Safe }
	if slices.ContainsFunc(members, isSoughtByName) {
		const effect = "Whatever finds a message by its name, such as an Any or a schema registry, no longer does."
		g.advise(Advice{Effect: effect})
	}
	if slices.ContainsFunc(members, isRenamedExtension) {
		const effect = "In JSON the key of an extension is its full name, so its value is lost."
		g.advise(Advice{Harm: aboutJSON, Effect: effect})
	}
	return g
}
