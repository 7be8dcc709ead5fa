package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Enum is the shape of an enum.
type Enum struct {
	Name    Name
	Package Name
	Origin  Origin
	// Closed enums treat a number that they do not list as an unknown field.
	Closed bool
	// Values has one entry per number, in order.
	Values   []Value
	Reserved Reserved

	Pos Pos
	// Editions is as for Message.
	Editions bool
}

// Value is one number of an enum, with all its names.
type Value struct {
	Number int32
	// Name was declared first, so JSON writers use it.
	Name string
	// Aliases are the other names, sorted.
	Aliases []string
	// JSONName is what JSON writers emit: Name, unless an option overrides it.
	JSONName string

	Pos Pos
}

// SortValues puts Values in order.
func (e *Enum) SortValues() {
	slices.SortStableFunc(e.Values, func(a, b Value) int { return cmp.Compare(a.Number, b.Number) })
}

// Value returns the value with the given number, or nil.
func (e *Enum) Value(number int32) *Value {
	i, ok := slices.BinarySearchFunc(e.Values, number, func(v Value, n int32) int { return cmp.Compare(v.Number, n) })
	if !ok {
		return nil
	}
	return &e.Values[i]
}

// SameShape reports whether the two have the same wire facts, whatever their
// names and origins.
func (e *Enum) SameShape(other *Enum) bool {
	return e.Closed == other.Closed && e.Reserved.Equal(other.Reserved) &&
		slices.EqualFunc(e.Values, other.Values, func(a, b Value) bool { return a.SameShape(&b) })
}

// SameShape reports whether the two have the same wire facts.
func (v *Value) SameShape(other *Value) bool {
	return v.Number == other.Number && v.Name == other.Name && v.JSONName == other.JSONName &&
		slices.Equal(v.Aliases, other.Aliases)
}

// Names returns the first name and then the aliases.
func (v *Value) Names() []string { return append([]string{v.Name}, v.Aliases...) }

// Spellings returns the strings that a JSON parser accepts for v.
func (v *Value) Spellings() []string {
	names := v.Names()
	if !slices.Contains(names, v.JSONName) {
		names = append(names, v.JSONName)
	}
	return names
}

// String spells every fact of v, much as a .proto file would.
func (v *Value) String() string {
	text := fmt.Sprintf("%s = %d", strings.Join(v.Names(), " = "), v.Number)
	if v.JSONName != v.Name {
		text += " [json = " + strconv.Quote(v.JSONName) + "]"
	}
	return text
}
