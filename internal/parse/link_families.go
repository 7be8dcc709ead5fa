package parse

import "github.com/wirefreeze/wirefreeze/internal/shape"

// linkFamilies adds the facts of the own files to a contract that has all its
// definitions. A package records a family only if every one of its own files was
// read for it: otherwise a missing fact would pass for an absent one.
func linkFamilies(c *shape.Contract, units []*unit) {
	for _, u := range units {
		if u.own {
			for family, facts := range u.Facts {
				c.Families.Record(family, u.Package, facts...)
			}
		}
	}
	if len(c.Families) == 0 {
		return
	}
	// A package without definitions has no frozen file to record anything in.
	hasDefinitions := c.Packages()
	for family, byPackage := range c.Families {
		for _, u := range units {
			_, wasRead := u.Facts[family]
			if u.own && (!wasRead || !hasDefinitions[u.Package]) {
				delete(byPackage, u.Package)
			}
		}
		if len(byPackage) == 0 {
			delete(c.Families, family)
		}
	}
	c.Families.Sort()
}
