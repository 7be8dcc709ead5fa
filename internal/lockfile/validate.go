package lockfile

import "github.com/wirefreeze/wirefreeze/internal/shape"

// validate refuses the facts of a section that contradict others in c.
func (s *section) validate(c *shape.Contract) error {
	types := s.typesThatMayClash(c)
	done := make(map[shape.Name]bool, len(types))
	var claims claimChecker
	for _, name := range types {
		if done[name] {
			continue
		}
		done[name] = true
		if err := claims.checkType(c, name); err != nil {
			return err
		}
	}
	return s.validateReferences(c)
}

// typesThatMayClash lists, with repeats, the types in which a line of the
// section may claim a number or a name that is taken.
func (s *section) typesThatMayClash(c *shape.Contract) []shape.Name {
	var types []shape.Name
	for _, name := range s.order {
		if !isSmallAndSound(s.messages[name]) || c.Retired[name] != nil {
			types = append(types, name)
		}
	}
	for _, x := range s.extensions {
		types = append(types, x.owner)
	}
	for _, r := range s.retiredFields {
		types = append(types, r.owner)
	}
	for _, r := range s.retiredValues {
		types = append(types, r.owner)
	}
	return types
}

// isSmallAndSound reports whether a message has few fields, no reservations and
// no number or name twice. Most do, and this test is cheaper than claimChecker.
func isSmallAndSound(m *shape.Message) bool {
	const few = 32
	if m == nil || len(m.Fields) > few || len(m.Reserved.Numbers)+len(m.Reserved.Names) > 0 {
		return false
	}
	for i := range m.Fields {
		for j := range i {
			if m.Fields[i].Number == m.Fields[j].Number || m.Fields[i].Name == m.Fields[j].Name {
				return false
			}
		}
	}
	return true
}

// validateReferences catches a definition that was deleted while lines still
// depend on it.
func (s *section) validateReferences(c *shape.Contract) error {
	for _, name := range s.order {
		m := s.messages[name]
		if m == nil {
			if e := s.enums[name]; len(e.Values) == 0 {
				return shape.Errorf(e.Pos, "enum %s has no values", name)
			}
			continue
		}
		for i := range m.Fields {
			f := &m.Fields[i]
			if f.Type.Name != "" && !f.IsExtension() && s.lacks(c, f.Type) {
				return shape.Errorf(f.Pos, "no line declares %s %s", f.Type.Kind, f.Type.Name)
			}
		}
	}
	return nil
}

// lacks reports whether a named type is undefined and belongs in this section.
// That is certain only if its scope is the package or one of its messages. Any
// other scope may be a subpackage, which a narrowed freeze is free to leave out.
func (s *section) lacks(c *shape.Contract, t shape.Type) bool {
	var defined bool
	switch t.Kind {
	case shape.MessageKind:
		defined = s.messages[t.Name] != nil || c.Message(t.Name) != nil
	case shape.EnumKind:
		defined = c.Enum(t.Name) != nil
	default:
		return false
	}
	if defined {
		return false
	}
	scope := t.Name.Parent()
	return scope == s.pkg || s.messages[scope] != nil
}

// claimChecker finds a number or a name that two facts of one type claim. It
// keeps the first fault, and reuses its maps from type to type.
type claimChecker struct {
	owner    shape.Name
	reserved shape.Reserved
	numbers  map[int32]shape.Pos
	names    map[string]shape.Pos
	err      error
}

// checkType checks fields and values apart: a name that was a message's may now
// be an enum's, and the two share no numbers.
func (cc *claimChecker) checkType(c *shape.Contract, owner shape.Name) error {
	var memory shape.Memory
	if retired := c.Retired[owner]; retired != nil {
		memory = *retired
	}
	cc.owner = owner
	cc.checkFields(c.Messages[owner], memory.Fields)
	cc.checkValues(c.Enums[owner], memory.Values)
	return cc.err
}

func (cc *claimChecker) checkFields(m *shape.Message, retired []shape.RetiredField) {
	cc.reset()
	if m != nil {
		cc.reserved = m.Reserved
		for i := range m.Fields {
			f := &m.Fields[i]
			cc.claimLive(f.Pos, f.Number, f.Name)
		}
	}
	for _, f := range retired {
		// A narrowed freeze can leave an extension retired in one package's
		// file while another package's file has taken over its number.
		if !f.Except.Number && !f.IsExtension() && !hasExtension(m, f.Number) {
			cc.claimNumber(f.Pos, f.Number)
		}
	}
}

func hasExtension(m *shape.Message, number int32) bool {
	if m == nil {
		return false
	}
	f := m.Field(number)
	return f != nil && f.IsExtension()
}

func (cc *claimChecker) checkValues(e *shape.Enum, retired []shape.RetiredValue) {
	cc.reset()
	if e != nil {
		cc.reserved = e.Reserved
		for i := range e.Values {
			v := &e.Values[i]
			cc.claimLive(v.Pos, v.Number, v.Names()...)
		}
	}
	for _, v := range retired {
		if !v.Except.Number {
			cc.claimNumber(v.Pos, v.Number)
		}
	}
}

func (cc *claimChecker) reset() {
	// Clearing a map costs as much as its largest size, so large ones are replaced.
	const large = 64
	if cc.numbers == nil || len(cc.numbers) > large {
		cc.numbers = map[int32]shape.Pos{}
		cc.names = map[string]shape.Pos{}
	}
	clear(cc.numbers)
	clear(cc.names)
	cc.reserved = shape.Reserved{}
}

func (cc *claimChecker) claimLive(pos shape.Pos, number int32, names ...string) {
	cc.claimNumber(pos, number)
	if cc.reserved.Numbers.Contains(number) {
		cc.fail(pos, "number %d of %s is both in use and reserved", number, cc.owner)
	}
	for _, name := range names {
		if first, ok := cc.names[name]; ok {
			cc.fail(pos, "two facts for the name %s in %s; the other is at %s", name, cc.owner, first)
		}
		if cc.reserved.HasName(name) {
			cc.fail(pos, "the name %s in %s is both in use and reserved", name, cc.owner)
		}
		cc.names[name] = pos
	}
}

func (cc *claimChecker) claimNumber(pos shape.Pos, number int32) {
	if first, ok := cc.numbers[number]; ok {
		cc.fail(pos, "two facts for number %d of %s; the other is at %s", number, cc.owner, first)
	}
	cc.numbers[number] = pos
}

func (cc *claimChecker) fail(pos shape.Pos, format string, args ...any) {
	if cc.err == nil {
		cc.err = shape.Errorf(pos, format, args...)
	}
}
