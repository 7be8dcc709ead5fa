package rebuild

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// ImportedFolder holds the files of the types that a contract only imports.
const ImportedFolder = "imported"

// group is the declarations that would share a file, if files could import
// each other in a circle.
type group struct {
	pkg      shape.Name
	imported bool
}

// unit is a top-level declaration with all that is nested in it.
type unit struct {
	group
	uses map[*unit]bool
	// level splits a group whose files would otherwise be part of a circle.
	level int
}

// layout assigns declarations to files.
type layout struct {
	contract *shape.Contract
	units    map[shape.Name]*unit
}

// packageOf goes by convention for a type that is known by name alone.
func packageOf(c *shape.Contract, name shape.Name) (pkg shape.Name, own bool) {
	if m := c.Message(name); m != nil {
		return m.Package, m.Origin == shape.Own
	} else if e := c.Enum(name); e != nil {
		return e.Package, e.Origin == shape.Own
	}
	for part := range strings.SplitSeq(string(name.Parent()), ".") {
		if part == "" || !unicode.IsLower(rune(part[0])) {
			break
		}
		pkg = pkg.Append(part)
	}
	return pkg, false
}

func (l *layout) unit(name shape.Name, g group) *unit {
	for name.Parent() != g.pkg && name.Parent() != "" {
		name = name.Parent()
	}
	if l.units[name] == nil {
		l.units[name] = &unit{group: g, uses: map[*unit]bool{}}
	}
	return l.units[name]
}

func (l *layout) typeUnit(name shape.Name) *unit {
	pkg, own := packageOf(l.contract, name)
	return l.unit(name, group{pkg, !own})
}

// reachableGroups returns, for each group, those that it uses at any depth, and itself.
func (l *layout) reachableGroups() map[group]map[group]bool {
	next := map[group]map[group]bool{}
	for _, u := range l.units {
		if next[u.group] == nil {
			next[u.group] = map[group]bool{}
		}
		for used := range u.uses {
			next[u.group][used.group] = true
		}
	}
	leadsTo := map[group]map[group]bool{}
	for start := range next {
		reached := map[group]bool{start: true}
		for pending := []group{start}; len(pending) > 0; pending = pending[1:] {
			for g := range next[pending[0]] {
				if !reached[g] {
					reached[g] = true
					pending = append(pending, g)
				}
			}
		}
		leadsTo[start] = reached
	}
	return leadsTo
}

// separate raises levels until no circle is left. Packages may refer to each
// other in a circle, but the declarations of two files never did.
func (l *layout) separate() error {
	leadsTo := l.reachableGroups()
	for raised := true; raised; {
		raised = false
		for _, u := range l.units {
			for used := range u.uses {
				least := used.level
				if used.group != u.group {
					least++
				}
				if leadsTo[used.group][u.group] && u.level < least {
					u.level = least
					raised = true
				}
			}
			if u.level > len(l.units) {
				return errors.New("types of different packages contain each other, which no .proto files can say")
			}
		}
	}
	return nil
}

// paths names each unit's file. Names that differ only in case get a suffix,
// for the file systems that cannot tell them apart.
func (l *layout) paths() map[*unit]string {
	paths := map[*unit]string{}
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(l.units)) {
		u := l.units[name]
		stem := path.Join(strings.ReplaceAll(string(u.pkg), ".", "/"), "contract")
		if u.imported {
			stem = path.Join(ImportedFolder, stem)
		} else if strings.HasPrefix(strings.ToLower(stem), ImportedFolder+"/") {
			stem = "own/" + stem
		}
		if u.level > 0 {
			stem += fmt.Sprint("_", u.level)
		}
		for taken[strings.ToLower(stem)] != "" && taken[strings.ToLower(stem)] != stem {
			stem += "_"
		}
		taken[strings.ToLower(stem)] = stem
		paths[u] = stem + ".proto"
	}
	return paths
}
