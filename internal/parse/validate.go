package parse

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// validate refuses what would leave the wire shape ambiguous. It is not a full
// compiler's check: style rules and options are the compiler's business.
func (f *File) validate() error {
	for _, m := range f.Messages {
		if err := validateMessage(m); err != nil {
			return err
		}
	}
	for _, s := range f.Services {
		seen := make(map[shape.Name]shape.Pos, len(s.RPCs))
		for _, r := range s.RPCs {
			if first, ok := seen[r.Name]; ok {
				return shape.Errorf(r.Pos, "duplicate rpc %s: it is also declared at %s", r.Name, first)
			}
			seen[r.Name] = r.Pos
		}
	}
	return nil
}

func validateMessage(m *shape.Message) error {
	names := make(map[string]int, len(m.Fields))
	for i := range m.Fields {
		f := &m.Fields[i]
		if first, ok := names[f.Name]; ok {
			return shape.Errorf(f.Pos, "duplicate field name %s in %s: it is also declared at %s", f.Name, m.Name, m.Fields[first].Pos)
		}
		names[f.Name] = i
		switch {
		case i > 0 && m.Fields[i-1].Number == f.Number:
			return duplicateNumber(m.Name, f, &m.Fields[i-1])
		case f.Number < 1 || f.Number > shape.MaxFieldNumber || shape.RuntimeNumbers.Contains(f.Number):
			return shape.Errorf(f.Pos, "field %s has number %d: numbers run from 1 to %d, except %s", f.Name, f.Number, shape.MaxFieldNumber, shape.RuntimeNumbers)
		case m.Reserved.Numbers.Contains(f.Number):
			return shape.Errorf(f.Pos, "field %s uses number %d, which %s reserves", f.Name, f.Number, m.Name)
		case m.Reserved.HasName(f.Name):
			return shape.Errorf(f.Pos, "field %s uses a name that %s reserves", f.Name, m.Name)
		case m.ExtensionRanges.Contains(f.Number):
			return shape.Errorf(f.Pos, "field %s uses number %d, which %s keeps for extensions", f.Name, f.Number, m.Name)
		case f.Cardinality == shape.Map && !f.Key.IsMapKey():
			return shape.Errorf(f.Pos, "the key of map %s must be an integer, a bool or a string", f.Name)
		case f.Oneof != 0 && f.Cardinality != shape.Optional:
			return shape.Errorf(f.Pos, "field %s is in a oneof, so it cannot be repeated, required or a map", f.Name)
		}
	}
	return nil
}

func duplicateNumber(owner shape.Name, f, first *shape.Field) error {
	return shape.Errorf(f.Pos, "duplicate field number %d in %s: %s has it, and so has %s at %s", f.Number, owner, f.Name, first.Name, first.Pos)
}

// enumBuilder gathers an enum's values in declaration order, and folds aliases.
type enumBuilder struct {
	enum       *shape.Enum
	allowAlias bool
}

func (b *enumBuilder) add(name string, number int32, jsonName *string, pos shape.Pos) {
	v := shape.Value{Number: number, Name: name, JSONName: name, Pos: pos}
	if jsonName != nil {
		v.JSONName = *jsonName
	}
	b.enum.Values = append(b.enum.Values, v)
}

func (b *enumBuilder) finish(reserved shape.Reserved) (Enum, error) {
	e := Enum{Enum: b.enum}
	e.Reserved = shape.NewReserved(reserved.Numbers, reserved.Names)
	if len(e.Values) == 0 {
		return e, shape.Errorf(e.Pos, "enum %s has no values", e.Name)
	}
	if e.First = e.Values[0].Number; e.First != 0 && !e.Closed {
		return e, shape.Errorf(e.Values[0].Pos, "the first value of the open enum %s must be zero", e.Name)
	}
	names := make(map[string]shape.Pos, len(e.Values))
	for _, v := range e.Values {
		if first, ok := names[v.Name]; ok {
			return e, shape.Errorf(v.Pos, "duplicate value name %s in %s: it is also declared at %s", v.Name, e.Name, first)
		}
		names[v.Name] = v.Pos
		if e.Reserved.Numbers.Contains(v.Number) || e.Reserved.HasName(v.Name) {
			return e, shape.Errorf(v.Pos, "%s = %d uses a number or name that %s reserves", v.Name, v.Number, e.Name)
		}
	}

	e.SortValues()
	folded := e.Values[:1]
	for _, v := range e.Values[1:] {
		switch last := &folded[len(folded)-1]; {
		case v.Number != last.Number:
			folded = append(folded, v)
		case b.allowAlias:
			last.Aliases = append(last.Aliases, v.Name)
		default:
			return e, shape.Errorf(v.Pos, "duplicate value number %d in %s: %s has it, and so has %s at %s; set allow_alias if that is meant",
				v.Number, e.Name, v.Name, last.Name, last.Pos)
		}
	}
	for i := range folded {
		slices.Sort(folded[i].Aliases)
	}
	e.Values = folded
	return e, nil
}
