package parse

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// ErrAbsentImport marks the errors that finding more imports might cure.
var ErrAbsentImport = errors.New("an import was not found")

// absentImportError is a *shape.Error that is also ErrAbsentImport.
type absentImportError struct{ error }

func (e absentImportError) Unwrap() error        { return e.error }
func (e absentImportError) Is(target error) bool { return target == ErrAbsentImport }

// absentTypes gathers the types whose imports were not found, so that one
// error can give the flags that cover them all.
type absentTypes struct {
	names []shape.Name
	// errs has the first use of a type from each import; seen has those imports.
	errs []*shape.Error
	seen map[string]bool
}

func (a *absentTypes) add(name shape.Name, imported string, pos shape.Pos) {
	a.names = append(a.names, name)
	if a.seen == nil {
		a.seen = map[string]bool{}
	}
	if !a.seen[imported] {
		a.seen[imported] = true
		a.errs = append(a.errs, shape.Errorf(pos, "unknown type %s: the import %q was not found", name, imported))
	}
}

func (a *absentTypes) err(units []*unit) error {
	const shown = 20
	first, others := a.errs[0], a.errs[1:]
	for _, other := range others[:min(shown, len(others))] {
		first.Notes = append(first.Notes, other.Error())
	}
	if more := len(others) - shown; more > 0 {
		first.Notes = append(first.Notes, fmt.Sprintf("and types from %d more absent imports", more))
	}
	first.Notes = append(first.Notes, "add -I DIR with the folder that holds the imported files, or freeze their types by name alone: --external '"+
		strings.Join(a.patterns(units), "' --external '")+"'")
	return absentImportError{first}
}

// resolveAbsent deals with a name that no visible file declares.
func (l *linker) resolveAbsent(u *unit, from, name shape.Name, pos shape.Pos) shape.Type {
	absent := l.view(u).absent
	names := candidates(from, name)
	if len(absent) == 0 {
		l.unknownType(u, name, names, pos)
		return shape.Type{}
	}
	likely, imported, evident := likelySource(names, absent)
	if evident {
		names = slices.Insert(names, 0, likely)
	}
	if i := slices.IndexFunc(names, l.external.Match); i >= 0 {
		if shape.IsWellKnown(names[i]) {
			l.unknownType(u, name, names, pos)
		}
		return shape.Type{Kind: shape.ExternalKind, Name: names[i]}
	}
	if !evident && !strings.Contains(string(name), ".") && !mayDeclarePlainNames(u, absent) {
		l.unknownType(u, name, names, pos)
		return shape.Type{}
	}
	l.absent.add(likely, imported, pos)
	return shape.Type{}
}

// mayDeclarePlainNames tells a misspelt name from one in an absent file: the
// usual option imports, such as buf/validate/validate.proto, are in packages of
// their own, so no plain name can come from them.
func mayDeclarePlainNames(u *unit, absent []Import) bool {
	top, _, _ := strings.Cut(string(u.Package), ".")
	return slices.ContainsFunc(absent, func(imported Import) bool {
		folders := strings.Split(path.Dir(imported.Path), "/")
		return top == "" || len(folders) == 1 || slices.Contains(folders, top)
	})
}

func (l *linker) unknownType(u *unit, name shape.Name, names []shape.Name, pos shape.Pos) {
	for _, candidate := range slices.Backward(names) {
		switch s := l.table[candidate]; {
		case s == nil || !s.isType():
		case l.view(u).units[s.unit]:
			l.fail(pos, "unknown type %s: a nearer scope hides %s, so write it with a leading dot", name, candidate)
			return
		default:
			l.fail(pos, "unknown type %s: %s declares it, but this file does not import that one", name, s.unit.Path)
			return
		}
	}
	var absent []string
	for _, imported := range l.view(u).absent {
		absent = append(absent, fmt.Sprintf("%q", imported.Path))
	}
	if absent == nil {
		l.fail(pos, "unknown type %s", name)
	} else {
		l.errs = append(l.errs, absentImportError{shape.Errorf(pos, "unknown type %s; if it comes from %s, which was not found, add -I DIR or --external '%s'",
			name, strings.Join(absent, " or "), name)})
	}
}

// likelySource guesses a type's full name and file from the convention that
// folders mirror packages and files are named after their types. The guess is
// evident if an import's folder spells the name's package.
func likelySource(names []shape.Name, absent []Import) (likely shape.Name, imported string, evident bool) {
	best := -1
	for _, name := range names {
		written := strings.ToLower(string(names[0]))
		for _, candidate := range absent {
			score := 0
			folder := shape.Name(strings.ReplaceAll(path.Dir(candidate.Path), "/", "."))
			rest, inFolder := name.Within(folder)
			if inFolder = inFolder && len(rest) <= len(names[0]); inFolder {
				score = 2 * len(folder)
			}
			stem := strings.ReplaceAll(strings.TrimSuffix(path.Base(candidate.Path), ".proto"), "_", "")
			if strings.Contains(written, stem) {
				score++
			}
			if score > best {
				best, likely, imported, evident = score, name, candidate.Path, inFolder
			}
		}
	}
	return likely, imported, evident
}

// patterns finds for each name the widest pattern that covers no package at hand.
func (a *absentTypes) patterns(units []*unit) []string {
	var patterns []string
	present := map[shape.Name]bool{}
	for _, u := range units {
		for pkg := u.Package; pkg != ""; pkg = pkg.Parent() {
			present[pkg] = true
		}
	}
	for _, name := range a.names {
		pattern := string(name)
		for prefix := name.Parent(); prefix != "" && !present[prefix]; prefix = prefix.Parent() {
			pattern = string(prefix) + ".*"
		}
		patterns = append(patterns, pattern)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
