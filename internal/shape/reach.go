package shape

import "slices"

// Reached returns the types that the given ones contain at any depth, and
// those themselves.
func (c *Contract) Reached(starts ...Name) map[Name]bool {
	reached := map[Name]bool{}
	for pending := append([]Name(nil), starts...); len(pending) > 0; {
		name := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if name == "" || reached[name] {
			continue
		}
		reached[name] = true
		if m := c.Messages[name]; m != nil {
			for i := range m.Fields {
				pending = append(pending, m.Fields[i].Type.Name)
			}
		}
	}
	return reached
}

// Served returns the part of c that some of its rpcs reach, without memory.
func (c *Contract) Served(keep func(*RPC) bool) *Contract {
	part := NewContract()
	part.Partial = true
	part.Services = c.Services
	part.EmptyPackages = c.EmptyPackages
	var payloads []Name
	for name, r := range c.RPCs {
		if keep(r) {
			part.RPCs[name] = r
			payloads = append(payloads, r.Request.Message, r.Response.Message)
		}
	}
	for name := range c.Reached(payloads...) {
		if m := c.Messages[name]; m != nil {
			part.Messages[name] = m
		} else if e := c.Enums[name]; e != nil {
			part.Enums[name] = e
		}
	}
	return part
}

// ReachedFrom returns the types that some packages declare, take, return or
// extend, with all that those contain.
func (c *Contract) ReachedFrom(selected func(pkg Name) bool) map[Name]bool {
	isSelectedExtension := func(f Field) bool { return f.IsExtension() && selected(f.Package) }
	var starts []Name
	for _, r := range c.RPCs {
		if selected(r.Package()) {
			starts = append(starts, r.Request.Message, r.Response.Message)
		}
	}
	for name, m := range c.Messages {
		isDeclared := m.Origin != External && selected(m.Package)
		if isDeclared || slices.ContainsFunc(m.Fields, isSelectedExtension) {
			starts = append(starts, name)
		}
	}
	for name, e := range c.Enums {
		if selected(e.Package) {
			starts = append(starts, name)
		}
	}
	return c.Reached(starts...)
}

// OwnPackages returns the packages in which the inputs declare anything.
func (c *Contract) OwnPackages() map[Name]bool {
	own := map[Name]bool{}
	c.EachOwn(func(pkg Name, _ Pos) { own[pkg] = true })
	return own
}

// EachOwn visits each rpc, message and enum that the inputs declare, in no fixed order.
func (c *Contract) EachOwn(visit func(pkg Name, pos Pos)) {
	for _, r := range c.RPCs {
		visit(r.Package(), r.Pos)
	}
	for _, m := range c.Messages {
		if m.Origin == Own {
			visit(m.Package, m.Pos)
		}
	}
	for _, e := range c.Enums {
		if e.Origin == Own {
			visit(e.Package, e.Pos)
		}
	}
}
