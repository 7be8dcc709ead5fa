package compat

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// fieldMatch is a field on one side or on both.
type fieldMatch struct {
	old, new *shape.Field
	// byKeyAlone marks fields that are one in JSON and two in binary.
	byKeyAlone bool
}

// matchFields matches by name, then by number, then by JSON key.
func matchFields(was, is *shape.Message) []fieldMatch {
	matches := make([]fieldMatch, len(was.Fields), len(was.Fields)+len(is.Fields))
	free := make(map[string]*shape.Field, len(is.Fields))
	for i := range is.Fields {
		free[is.Fields[i].Name] = &is.Fields[i]
	}
	pass := func(byKeyAlone bool, find func(old *shape.Field) *shape.Field) {
		for i := range matches {
			if m := &matches[i]; m.new == nil {
				m.old = &was.Fields[i]
				if f := find(m.old); f != nil && free[f.Name] == f {
					m.new = f
					m.byKeyAlone = byKeyAlone
					delete(free, f.Name)
				}
			}
		}
	}
	pass(false, func(old *shape.Field) *shape.Field { return free[old.Name] })
	pass(false, func(old *shape.Field) *shape.Field { return is.Field(old.Number) })

	bySpelling := map[string]*shape.Field{}
	for i := range is.Fields {
		if f := &is.Fields[i]; free[f.Name] == f {
			bySpelling[f.Name] = f
			bySpelling[f.JSONName] = f
		}
	}
	pass(true, func(old *shape.Field) *shape.Field { return bySpelling[old.JSONName] })
	pass(true, func(old *shape.Field) *shape.Field { return bySpelling[old.Name] })

	for i := range is.Fields {
		if f := &is.Fields[i]; free[f.Name] == f {
			matches = append(matches, fieldMatch{new: f})
		}
	}
	return matches
}

// valueMatch is an enum value on one side or on both.
type valueMatch struct{ old, new *shape.Value }

// numberPair is the number of an enum value on each side.
type numberPair struct{ old, new int32 }

// valueMatching may match one value with several, since aliases can get numbers of their own.
type valueMatching struct {
	matches []valueMatch
	matched map[numberPair]bool
	// oldBySpelling and newBySpelling are what each side's JSON parser accepts.
	oldBySpelling, newBySpelling map[string]*shape.Value
}

// matchValues matches by name, then by name without the enum's prefix, then by
// number, then by JSON string.
func matchValues(was, is *shape.Enum) *valueMatching {
	vm := &valueMatching{
		matched:       map[numberPair]bool{},
		oldBySpelling: valuesBySpelling(was),
		newBySpelling: valuesBySpelling(is),
	}
	takenOld, takenNew := map[*shape.Value]bool{}, map[*shape.Value]bool{}
	add := func(old, value *shape.Value) {
		if key := (numberPair{old.Number, value.Number}); !vm.matched[key] {
			vm.matched[key] = true
			takenOld[old] = true
			takenNew[value] = true
			vm.matches = append(vm.matches, valueMatch{old, value})
		}
	}
	for i := range was.Values {
		for _, name := range was.Values[i].Names() {
			if value := vm.newBySpelling[name]; value != nil && hasName(value, name) {
				add(&was.Values[i], value)
			}
		}
	}
	pass := func(find func(old *shape.Value) *shape.Value) {
		for i := range was.Values {
			if old := &was.Values[i]; !takenOld[old] {
				if value := find(old); value != nil && !takenNew[value] {
					add(old, value)
				}
			}
		}
	}

	prefixes := []string{foldName(is.Name.Short()), foldName(was.Name.Short())}
	byStem := map[string]*shape.Value{}
	for i := range is.Values {
		if value := &is.Values[i]; !takenNew[value] {
			byStem[stem(value.Name, prefixes)] = value
		}
	}
	pass(func(old *shape.Value) *shape.Value { return byStem[stem(old.Name, prefixes)] })
	pass(func(old *shape.Value) *shape.Value { return is.Value(old.Number) })
	pass(func(old *shape.Value) *shape.Value { return vm.newBySpelling[old.JSONName] })

	for i := range was.Values {
		if old := &was.Values[i]; !takenOld[old] {
			vm.matches = append(vm.matches, valueMatch{old: old})
		}
	}
	for i := range is.Values {
		if value := &is.Values[i]; !takenNew[value] {
			vm.matches = append(vm.matches, valueMatch{new: value})
		}
	}
	return vm
}

// same reports whether an old and a new number stand for one value.
func (vm *valueMatching) same(was, is int32) bool { return vm.matched[numberPair{was, is}] }

func hasName(v *shape.Value, name string) bool {
	_, isAlias := slices.BinarySearch(v.Aliases, name)
	return v.Name == name || isAlias
}

func valuesBySpelling(e *shape.Enum) map[string]*shape.Value {
	values := make(map[string]*shape.Value, len(e.Values))
	for i := range e.Values {
		for _, spelling := range e.Values[i].Spellings() {
			values[spelling] = &e.Values[i]
		}
	}
	return values
}

// foldName takes out what does not count in a prefix: case and underscores.
func foldName(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "_", "")) }

// stem returns a value's name without the longest of the prefixes. Case and
// underscores do not count, so that HTTPMethod is a prefix of HTTP_METHOD_GET.
func stem(name string, prefixes []string) string {
	shortest := name
	for _, prefix := range prefixes {
		rest := name
		for prefix != "" && rest != "" {
			if rest[0] != '_' {
				if unicode.ToUpper(rune(rest[0])) != rune(prefix[0]) {
					break
				}
				prefix = prefix[1:]
			}
			rest = rest[1:]
		}
		if prefix == "" && len(rest) > 1 && rest[0] == '_' && len(rest)-1 < len(shortest) {
			shortest = rest[1:]
		}
	}
	return shortest
}
