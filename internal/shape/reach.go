package shape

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
