package parse

import (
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
		if err := validateService(s); err != nil {
			return err
		}
	}
	return nil
}

func validateService(s Service) error {
	seen := make(map[shape.Name]shape.Pos, len(s.RPCs))
	for _, r := range s.RPCs {
		if first, ok := seen[r.Name]; ok {
			return shape.Errorf(r.Pos, "duplicate rpc %s: it is also declared at %s", r.Name, first)
		}
		seen[r.Name] = r.Pos
	}
	return nil
}

func validateMessage(m *shape.Message) error {
	indexByName := make(map[string]int, len(m.Fields))
	for i := range m.Fields {
		f := &m.Fields[i]
		if first, ok := indexByName[f.Name]; ok {
			const format = "duplicate field name %s in %s: it is also declared at %s"
			return shape.Errorf(f.Pos, format, f.Name, m.Name, m.Fields[first].Pos)
		}
		indexByName[f.Name] = i
		if i > 0 && m.Fields[i-1].Number == f.Number {
			return duplicateNumber(m.Name, f, &m.Fields[i-1])
		}
		if err := validateField(m, f); err != nil {
			return err
		}
	}
	return nil
}

func validateField(m *shape.Message, f *shape.Field) error {
	switch {
	case f.Number < 1 || f.Number > shape.MaxFieldNumber || shape.RuntimeNumbers.Contains(f.Number):
		const format = "field %s has number %d: numbers run from 1 to %d, except %s"
		return shape.Errorf(f.Pos, format, f.Name, f.Number, shape.MaxFieldNumber, shape.RuntimeNumbers)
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
	return nil
}

func duplicateNumber(owner shape.Name, f, first *shape.Field) error {
	const format = "duplicate field number %d in %s: %s has it, and so has %s at %s"
	return shape.Errorf(f.Pos, format, f.Number, owner, f.Name, first.Name, first.Pos)
}

// validateEnum takes an enum whose values are still in declaration order.
func validateEnum(e *shape.Enum) error {
	if len(e.Values) == 0 {
		return shape.Errorf(e.Pos, "enum %s has no values", e.Name)
	}
	if first := e.Values[0]; first.Number != 0 && !e.Closed {
		return shape.Errorf(first.Pos, "the first value of the open enum %s must be zero", e.Name)
	}
	seen := make(map[string]shape.Pos, len(e.Values))
	for _, v := range e.Values {
		if first, ok := seen[v.Name]; ok {
			const format = "duplicate value name %s in %s: it is also declared at %s"
			return shape.Errorf(v.Pos, format, v.Name, e.Name, first)
		}
		seen[v.Name] = v.Pos
		if e.Reserved.Numbers.Contains(v.Number) || e.Reserved.HasName(v.Name) {
			return shape.Errorf(v.Pos, "%s = %d uses a number or name that %s reserves", v.Name, v.Number, e.Name)
		}
	}
	return nil
}
