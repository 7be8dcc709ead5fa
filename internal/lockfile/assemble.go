package lockfile

import (
	"context"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// assemble joins packages into a contract, and refuses facts that contradict
// each other, as a careless merge can leave them.
func assemble(sections []*section) (*shape.Contract, error) {
	c, messages := shape.NewContract(), 0
	for _, s := range sections {
		messages += len(s.messages)
	}
	c.Messages = make(map[shape.Name]*shape.Message, messages)
	seen := map[shape.Name]shape.Pos{}
	for _, s := range sections {
		if first, ok := seen[s.pkg]; ok {
			return nil, shape.Errorf(s.pos, "package %s is also frozen at %s", s.pkg, first)
		}
		seen[s.pkg] = s.pos
		if err := s.declareIn(c); err != nil {
			return nil, err
		}
	}
	extended := map[*shape.Message]bool{}
	for _, s := range sections {
		for _, x := range s.extensions {
			m := c.Messages[x.owner]
			if m == nil {
				m = &shape.Message{Name: x.owner, Origin: shape.External, Pos: x.pos}
				c.Messages[x.owner] = m
			}
			m.Fields = append(m.Fields, x.fact)
			extended[m] = true
		}
		s.rememberIn(c)
	}
	for m := range extended {
		m.SortFields()
	}
	for _, memory := range c.Retired {
		memory.Sort()
	}
	// Validation is short, so it needs no cancelling.
	if _, errs := parallel.Map(context.Background(), sections, func(s *section) (*section, error) { return s, s.validate(c) }); errs != nil {
		return nil, errs[0]
	}
	return c, nil
}

func (s *section) declareIn(c *shape.Contract) error {
	for i, r := range slices.Concat(s.rpcs, s.retiredRPCs) {
		if c.RPCs[r.Name] != nil || c.RetiredRPCs[r.Name] != nil {
			return shape.Errorf(r.Pos, "two facts for rpc %s", r.Name)
		}
		if i < len(s.rpcs) {
			c.RPCs[r.Name] = r
		} else {
			c.RetiredRPCs[r.Name] = r
		}
	}
	for _, name := range s.order {
		if c.Messages[name] != nil || c.Enums[name] != nil {
			return shape.Errorf(s.pos, "%s is also declared by another package", name)
		}
		if m := s.messages[name]; m != nil {
			c.Messages[name] = m
		} else {
			c.Enums[name] = s.enums[name]
		}
	}
	for _, service := range s.services {
		c.Services[service.owner] = service.pos
	}
	c.Accepted = append(c.Accepted, s.accepted...)
	return nil
}

func (s *section) rememberIn(c *shape.Contract) {
	memoryOf := func(owner shape.Name, isHome bool) *shape.Memory {
		if c.Retired[owner] == nil {
			c.Retired[owner] = &shape.Memory{}
		}
		if isHome {
			c.Retired[owner].Package = s.pkg
		}
		return c.Retired[owner]
	}
	for _, r := range s.retiredFields {
		memory := memoryOf(r.owner, !r.fact.IsExtension())
		memory.Fields = append(memory.Fields, r.fact)
	}
	for _, r := range s.retiredValues {
		memory := memoryOf(r.owner, true)
		memory.Values = append(memory.Values, r.fact)
	}
}

func (s *section) validate(c *shape.Contract) error {
	owners := slices.DeleteFunc(slices.Clone(s.order), func(name shape.Name) bool {
		return isPlainlySound(s.messages[name]) && c.Retired[name] == nil
	})
	for _, x := range s.extensions {
		owners = append(owners, x.owner)
	}
	for _, r := range s.retiredFields {
		owners = append(owners, r.owner)
	}
	for _, r := range s.retiredValues {
		owners = append(owners, r.owner)
	}
	done := make(map[shape.Name]bool, len(owners))
	var check holders
	for _, owner := range owners {
		if !done[owner] {
			done[owner] = true
			if err := check.ofType(c, owner); err != nil {
				return err
			}
		}
	}
	return s.validateReferences(c)
}

// isPlainlySound spares most messages the maps that say what is wrong.
func isPlainlySound(m *shape.Message) bool {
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

// validateReferences catches a definition that was deleted from under its
// users. It can judge only plain names: "Outer.Inner" may as well be a type of
// a subpackage, which a narrowed freeze is free to leave out.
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
			if f.IsExtension() || f.Type.Name == "" || f.Type.Kind == shape.ExternalKind || f.Type.Kind == shape.MessageKind && s.messages[f.Type.Name] != nil {
				continue
			}
			defined := c.Message(f.Type.Name) != nil
			if f.Type.Kind == shape.EnumKind {
				defined = c.Enum(f.Type.Name) != nil
			}
			if scope := f.Type.Name.Parent(); !defined && (scope == s.pkg || s.messages[scope] != nil) {
				return shape.Errorf(f.Pos, "no line declares %s %s", f.Type.Kind, f.Type.Name)
			}
		}
	}
	return nil
}

// holders finds a number or a name that two facts of one type lay claim to.
type holders struct {
	owner    shape.Name
	reserved shape.Reserved
	numbers  map[int32]shape.Pos
	names    map[string]shape.Pos
	err      error
}

func (h *holders) ofType(c *shape.Contract, owner shape.Name) error {
	var memory shape.Memory
	if retired := c.Retired[owner]; retired != nil {
		memory = *retired
	}
	h.start(owner)
	if m := c.Messages[owner]; m != nil {
		h.reserved = m.Reserved
		for i := range m.Fields {
			h.live(m.Fields[i].Pos, m.Fields[i].Number, m.Fields[i].Name)
		}
	}
	for _, f := range memory.Fields {
		// A narrowed freeze can leave an extension retired in one package's
		// file while another package's file has taken over its number.
		if !f.Except.Number && !f.IsExtension() && !isExtension(c.Messages[owner], f.Number) {
			h.number(f.Pos, f.Number)
		}
	}
	h.start(owner)
	if e := c.Enums[owner]; e != nil {
		h.reserved = e.Reserved
		for i := range e.Values {
			h.live(e.Values[i].Pos, e.Values[i].Number, e.Values[i].Names()...)
		}
	}
	for _, v := range memory.Values {
		if !v.Except.Number {
			h.number(v.Pos, v.Number)
		}
	}
	return h.err
}

func isExtension(m *shape.Message, number int32) bool {
	return m != nil && m.Field(number) != nil && m.Field(number).IsExtension()
}

func (h *holders) start(owner shape.Name) {
	// Clearing costs as much as the map's largest size, so large ones go.
	if h.numbers == nil || len(h.numbers) > 64 {
		h.numbers, h.names = map[int32]shape.Pos{}, map[string]shape.Pos{}
	}
	clear(h.numbers)
	clear(h.names)
	h.owner, h.reserved = owner, shape.Reserved{}
}

func (h *holders) live(pos shape.Pos, number int32, names ...string) {
	h.number(pos, number)
	if h.reserved.Numbers.Contains(number) {
		h.fail(pos, "number %d of %s is both in use and reserved", number, h.owner)
	}
	for _, name := range names {
		if first, ok := h.names[name]; ok {
			h.fail(pos, "two facts for the name %s in %s; the other is at %s", name, h.owner, first)
		}
		if h.reserved.HasName(name) {
			h.fail(pos, "the name %s in %s is both in use and reserved", name, h.owner)
		}
		h.names[name] = pos
	}
}

func (h *holders) number(pos shape.Pos, number int32) {
	if first, ok := h.numbers[number]; ok {
		h.fail(pos, "two facts for number %d of %s; the other is at %s", number, h.owner, first)
	}
	h.numbers[number] = pos
}

func (h *holders) fail(pos shape.Pos, format string, args ...any) {
	if h.err == nil {
		h.err = shape.Errorf(pos, format, args...)
	}
}
