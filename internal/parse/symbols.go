package parse

import (
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// symbol is one declaration of a message, an enum or a service. Several files
// may declare one name; next chains them.
type symbol struct {
	name    shape.Name
	unit    *unit
	pos     shape.Pos
	message *shape.Message
	enum    *Enum
	next    *symbol
	// reached is set once the declaration is on its way into the contract.
	reached bool
}

func (s *symbol) isType() bool { return s.message != nil || s.enum != nil }

type symbolTable map[shape.Name]*symbol

// declare adds the unit's declarations, and returns its types.
func (t symbolTable) declare(u *unit) ([]symbol, error) {
	symbols := make([]symbol, 0, len(u.Messages)+len(u.Enums)+len(u.Services))
	for _, m := range u.Messages {
		symbols = append(symbols, symbol{name: m.Name, unit: u, pos: m.Pos, message: m})
	}
	for i, e := range u.Enums {
		symbols = append(symbols, symbol{name: e.Name, unit: u, pos: e.Pos, enum: &u.Enums[i]})
	}
	for _, s := range u.Services {
		symbols = append(symbols, symbol{name: s.Name, unit: u, pos: s.Pos})
	}
	for i := range symbols {
		s := &symbols[i]
		s.next = t[s.name]
		if s.next != nil && s.next.unit == u {
			return nil, shape.Errorf(s.pos, "duplicate name %s: it is also declared at %s", s.name, s.next.pos)
		}
		t[s.name] = s
	}
	return symbols[:len(u.Messages)+len(u.Enums)], nil
}

// view is what one file can see: itself, its imports, and their public imports.
type view struct {
	table    symbolTable
	units    map[*unit]bool
	packages map[shape.Name]bool
	// absent are the imports that would have been seen.
	absent []Import
	// lastTried is the full name of the last lookup. Reusing it saves an allocation for each.
	lastTried []byte
}

func (t symbolTable) viewFrom(u *unit) *view {
	v := &view{table: t, units: map[*unit]bool{}, packages: map[shape.Name]bool{}}
	var add func(seen *unit)
	add = func(seen *unit) {
		v.units[seen] = true
		for pkg := seen.Package; pkg != "" && !v.packages[pkg]; pkg = pkg.Parent() {
			v.packages[pkg] = true
		}
		for i, next := range seen.imports {
			if seen != u && !seen.Imports[i].Public {
				continue
			}
			switch {
			case next == nil:
				v.absent = append(v.absent, seen.Imports[i])
			case !v.units[next]:
				add(next)
			}
		}
	}
	add(u)
	return v
}

// resolve follows protobuf's scoping: the first component of a name binds in
// the innermost scope that has it, and the rest must then be found in there.
func (v *view) resolve(from, name shape.Name) *symbol {
	if absolute, ok := strings.CutPrefix(string(name), "."); ok {
		return v.lookup("", absolute)
	}
	first, _, compound := strings.Cut(string(name), ".")
	for scope := from; ; scope = scope.Parent() {
		s := v.lookup(scope, first)
		if compound && (s != nil || v.packages[shape.Name(v.lastTried)]) {
			return v.lookup(scope, string(name))
		}
		if s != nil && s.isType() {
			return s
		}
		if scope == "" {
			return nil
		}
	}
}

// lookup returns the visible declaration of a name in a scope, or nil.
func (v *view) lookup(scope shape.Name, name string) *symbol {
	v.lastTried = append(v.lastTried[:0], scope...)
	if scope != "" {
		v.lastTried = append(v.lastTried, '.')
	}
	v.lastTried = append(v.lastTried, name...)
	s := v.table[shape.Name(v.lastTried)]
	for s != nil && !v.units[s.unit] {
		s = s.next
	}
	return s
}

// candidates returns the full names that name could stand for, outermost first.
func candidates(from, name shape.Name) []shape.Name {
	if absolute, ok := strings.CutPrefix(string(name), "."); ok {
		return []shape.Name{shape.Name(absolute)}
	}
	names := []shape.Name{name}
	for i, c := range from + "." {
		if c == '.' && i > 0 {
			names = append(names, from[:i].Append(string(name)))
		}
	}
	return names
}
