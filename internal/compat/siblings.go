package compat

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Conflicts returns the findings by which current gives a number, a name or a
// path another meaning than sibling does. It leaves out what only one of the two
// has, and what current has unchanged from head: that difference was judged when
// it arose.
func Conflicts(sibling, head, current *shape.Contract) []*Finding {
	// A number that is new to this line cannot come from a rename on it.
	isNewHere := func(owner shape.Name, number int32, _, ours string) bool {
		_, siblingHadIt := holdersOf(sibling, owner, number)[ours]
		return len(holdersOf(head, owner, number)) == 0 && !siblingHadIt
	}
	return slices.DeleteFunc(slices.Clone(compare(sibling, current, nil, isNewHere).Findings), func(f *Finding) bool {
		site, isReuse := f.Site, f.takesNumber || f.Rule == NameReused || f.Rule == RPCPathReused
		switch {
		case site.NewRPC != nil:
			own := head.RPCs[site.NewRPC.Name]
			return site.OldRPC == nil && !isReuse || own != nil && own.SameShape(site.NewRPC)
		case site.NewValue != nil:
			own := head.Enum(site.NewEnum.Name)
			return site.OldValue == nil && !isReuse || own != nil && own.Value(site.NewValue.Number) != nil && own.Value(site.NewValue.Number).SameShape(site.NewValue)
		case site.NewEnum == nil && site.NewField != nil:
			own := head.Messages[site.NewMessage.Name]
			return site.OldField == nil && !isReuse || own != nil && own.Field(site.NewField.Number) != nil && own.Field(site.NewField.Number).String() == site.NewField.String()
		}
		return true
	})
}
