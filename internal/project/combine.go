package project

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// combine returns what some folders had frozen, as one contract. A move can leave
// a stale folder behind, so of the folders that declare a package, a configured one
// counts before any other, and then the one that changed last.
func (c baseCommit) combine(ctx context.Context, folders []baseFolder) (*shape.Contract, error) {
	if len(folders) == 1 {
		return folders[0].contract, nil
	}
	ages := map[string]int{}
	for _, folder := range folders {
		age, err := c.repository.Age(ctx, c.id, c.files.Identity(folder.path))
		if err != nil {
			return nil, err
		}
		ages[folder.path] = age
	}
	bestFirst := slices.SortedStableFunc(slices.Values(folders), func(a, b baseFolder) int {
		if a.isConfigured != b.isConfigured {
			if a.isConfigured {
				return -1
			}
			return 1
		}
		return cmp.Compare(ages[a.path], ages[b.path])
	})
	combined := shape.NewContract()
	for _, folder := range bestFirst {
		rest, err := withoutPackages(ctx, folder.contract, combined.OwnPackages())
		if err != nil {
			return nil, err
		}
		combined = union(combined, rest)
	}
	return combined, nil
}

// withoutPackages leaves out all that the frozen files of some packages hold.
func withoutPackages(ctx context.Context, c *shape.Contract, packages map[shape.Name]bool) (*shape.Contract, error) {
	texts := lockfile.Format(c)
	maps.DeleteFunc(texts, func(pkg shape.Name, _ string) bool { return packages[pkg] })
	return texts.Contract(ctx)
}

// union returns what two projects had frozen, as one contract. Where both have a
// type, the project that declares it wins over one that imports it, and else the first.
func union(first, second *shape.Contract) *shape.Contract {
	both := shape.NewContract()
	for _, c := range []*shape.Contract{second, first} {
		maps.Copy(both.RPCs, c.RPCs)
		maps.Copy(both.RetiredRPCs, c.RetiredRPCs)
		maps.Copy(both.Retired, c.Retired)
		maps.Copy(both.Messages, c.Messages)
		maps.Copy(both.Enums, c.Enums)
		for family, facts := range c.Families {
			for pkg, list := range facts {
				both.Families.Record(family, pkg, list...)
			}
		}
	}
	takeMemory := func(name shape.Name) {
		delete(both.Retired, name)
		if memory := second.Retired[name]; memory != nil {
			both.Retired[name] = memory
		}
	}
	for name, m := range second.Messages {
		if m.Origin < both.Messages[name].Origin {
			both.Messages[name] = m
			takeMemory(name)
		}
	}
	for name, e := range second.Enums {
		if e.Origin < both.Enums[name].Origin {
			both.Enums[name] = e
			takeMemory(name)
		}
	}
	maps.DeleteFunc(both.RetiredRPCs, func(name shape.Name, _ *shape.RPC) bool { return both.RPCs[name] != nil })
	both.Families.Sort()
	both.Accepted = slices.Concat(first.Accepted, second.Accepted)
	return both
}
