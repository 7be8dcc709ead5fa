package parse

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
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
	first := a.errs[0]
	others := a.errs[1:]
	for _, other := range others[:min(shown, len(others))] {
		first.Notes = append(first.Notes, other.Error())
	}
	if more := len(others) - shown; more > 0 {
		first.Notes = append(first.Notes, fmt.Sprintf("and types from %d more absent imports", more))
	}
	const remedy = "add -I DIR with the folder that holds the imported files, or freeze their types by name alone:"
	flags := "--external '" + strings.Join(a.patterns(units), "' --external '") + "'"
	first.Notes = append(first.Notes, remedy+" "+flags)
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
	likely := likelySource(names, absent)
	if likely.evident {
		names = slices.Insert(names, 0, likely.name)
	}
	if i := slices.IndexFunc(names, l.external.Match); i >= 0 {
		if shape.IsWellKnown(names[i]) {
			l.unknownType(u, name, names, pos)
		}
		return shape.Type{Kind: shape.ExternalKind, Name: names[i]}
	}
	if !likely.evident && !strings.Contains(string(name), ".") && !mayDeclarePlainNames(u, absent) {
		l.unknownType(u, name, names, pos)
		return shape.Type{}
	}
	l.absent.add(likely.name, likely.importPath, pos)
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

// unknownType reports a name that did not resolve, with the likeliest cause.
// names are the full names that it could stand for.
func (l *linker) unknownType(u *unit, name shape.Name, names []shape.Name, pos shape.Pos) {
	for _, candidate := range slices.Backward(names) {
		s := l.table[candidate]
		if s == nil || !s.isType() {
			continue
		}
		if l.view(u).units[s.unit] {
			l.fail(pos, "unknown type %s: a nearer scope hides %s, so write it with a leading dot", name, candidate)
		} else {
			l.fail(pos, "unknown type %s: %s declares it, but this file does not import that one", name, s.unit.Path)
		}
		return
	}
	var absent []string
	for _, imported := range l.view(u).absent {
		absent = append(absent, strconv.Quote(imported.Path))
	}
	if absent == nil {
		l.fail(pos, "unknown type %s", name)
		return
	}
	const format = "unknown type %s; if it comes from %s, which was not found, add -I DIR or --external '%s'"
	err := shape.Errorf(pos, format, name, strings.Join(absent, " or "), name)
	l.errs = append(l.errs, absentImportError{err})
}

// guess is what an unresolved name may stand for, and where it may come from.
type guess struct {
	name       shape.Name
	importPath string
	// evident is set if the import's folder spells the name's package.
	evident bool
}

// likelySource guesses a type's full name and file from the convention that
// folders mirror packages and files are named after their types. names are the
// full names that it could have; the first is the name as written.
func likelySource(names []shape.Name, absent []Import) guess {
	written := strings.ToLower(string(names[0]))
	var best guess
	bestScore := -1
	for _, name := range names {
		for _, imported := range absent {
			folder := shape.Name(strings.ReplaceAll(path.Dir(imported.Path), "/", "."))
			rest, inFolder := name.Within(folder)
			evident := inFolder && len(rest) <= len(names[0])
			// A longer folder always wins. The file's name only breaks a tie.
			score := 0
			if evident {
				score = 2 * len(folder)
			}
			stem := strings.TrimSuffix(path.Base(imported.Path), ".proto")
			if strings.Contains(written, strings.ReplaceAll(stem, "_", "")) {
				score++
			}
			if score > bestScore {
				bestScore = score
				best = guess{name: name, importPath: imported.Path, evident: evident}
			}
		}
	}
	return best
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
