package web

import (
	"cmp"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// entry is a service or a type. It is cheap to make, since a revision may have a
// hundred thousand, and a page shows only a few.
type entry struct {
	name, pkg shape.Name
	// rpcs are set for a service.
	rpcs []*shape.RPC
	// rows is how many rows its table has.
	rows int
}

// selection is the part of a contract that an address asks for.
type selection struct {
	contract *shape.Contract
	// name and pkg are empty for any.
	name, pkg shape.Name
	search    search
}

// selectEntries returns services and then types, each by name. Types whose own name
// matches a search come before those that only have a member that does.
func selectEntries(c *shape.Contract, at address) []*entry {
	s := selection{
		contract: c,
		name:     shape.Name(at.Query.Get("name")),
		pkg:      shape.Name(at.Query.Get("package")),
		search:   at.search(),
	}
	entries := sortedByName(s.services())
	var byMember []*entry
	for _, e := range sortedByName(s.types()) {
		if s.search.matches(string(e.name)) {
			entries = append(entries, e)
		} else {
			byMember = append(byMember, e)
		}
	}
	return append(entries, byMember...)
}

func sortedByName(entries []*entry) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.name, b.name) })
	return entries
}

func (s selection) inScope(name, pkg shape.Name) bool {
	return (s.name == "" || name == s.name) && (s.pkg == "" || pkg == s.pkg)
}

// services returns each service with those of its rpcs, live or retired, that match the search.
func (s selection) services() (entries []*entry) {
	for service, rpcs := range rpcsByService(s.contract) {
		if !s.inScope(service, service.Parent()) {
			continue
		}
		rpcs = slices.DeleteFunc(rpcs, func(rpc *shape.RPC) bool { return !s.search.matches(string(rpc.Name)) })
		if len(rpcs) > 0 {
			entries = append(entries, &entry{name: service, pkg: service.Parent(), rpcs: rpcs, rows: len(rpcs)})
		}
	}
	return entries
}

func rpcsByService(c *shape.Contract) map[shape.Name][]*shape.RPC {
	services := map[shape.Name][]*shape.RPC{}
	for _, rpcs := range []map[shape.Name]*shape.RPC{c.RPCs, c.RetiredRPCs} {
		for _, rpc := range rpcs {
			services[rpc.Service()] = append(services[rpc.Service()], rpc)
		}
	}
	return services
}

// types returns messages, enums, and deleted types that have left a memory.
func (s selection) types() (entries []*entry) {
	c := s.contract
	add := func(name, pkg shape.Name, members int) {
		if !s.inScope(name, pkg) || !s.typeMatches(name) {
			return
		}
		if memory := c.Retired[name]; memory != nil {
			members += len(memory.Fields) + len(memory.Values)
		}
		entries = append(entries, &entry{name: name, pkg: pkg, rows: members})
	}
	for name, message := range c.Messages {
		add(name, message.Package, len(message.Fields))
	}
	for name, enum := range c.Enums {
		add(name, enum.Package, len(enum.Values))
	}
	for name, memory := range c.Retired {
		if !isLiveType(c, name) {
			add(name, memory.Package, 0)
		}
	}
	return entries
}

// typeMatches reports whether the search matches a type's name, or a live member's.
func (s selection) typeMatches(name shape.Name) bool {
	if s.search.matches(string(name)) {
		return true
	}
	if message := s.contract.Messages[name]; message != nil {
		return slices.ContainsFunc(message.Fields, func(f shape.Field) bool { return s.search.matches(f.Name) })
	}
	if enum := s.contract.Enums[name]; enum != nil {
		return slices.ContainsFunc(enum.Values, func(v shape.Value) bool { return s.search.matches(v.Name) })
	}
	return false
}

func isLiveType(c *shape.Contract, name shape.Name) bool {
	return c.Messages[name] != nil || c.Enums[name] != nil
}
