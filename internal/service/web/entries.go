package web

import (
	"cmp"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

type entryKind uint8

const (
	typeEntry entryKind = iota
	serviceEntry
	// A packageEntry has the facts of a package whose subject has no entry.
	packageEntry
)

// entry is one heading of a revision's page. It is cheap to make, since a revision
// may have a hundred thousand, and a page shows only a few.
type entry struct {
	kind      entryKind
	name, pkg shape.Name
	// members counts its rpcs, fields or values, live and retired.
	members int
	// rpcs are set for a service.
	rpcs  []*shape.RPC
	facts []fact
}

// rows is how many rows the entry's table has.
func (e *entry) rows() int { return e.members + len(e.facts) }

// selection is the part of a contract that an address asks for.
type selection struct {
	contract *shape.Contract
	// rpcs are by service.
	rpcs  map[shape.Name][]*shape.RPC
	facts placedFacts
	// name and pkg are empty for any.
	name, pkg shape.Name
	search    search
}

// selectEntries returns packages, services and types, each by name. Types whose own
// name matches a search come before those that only have a member or a fact that does.
func selectEntries(c *shape.Contract, at address) []*entry {
	rpcs := rpcsByService(c)
	s := selection{
		contract: c,
		rpcs:     rpcs,
		facts:    placeFacts(c, rpcs),
		name:     shape.Name(at.Query.Get("name")),
		pkg:      shape.Name(at.Query.Get("package")),
		search:   at.search(),
	}
	entries := slices.Concat(sortedByName(s.packages()), sortedByName(s.services()))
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

// packages returns each package with those of its facts that match the search.
func (s selection) packages() (entries []*entry) {
	for pkg, facts := range s.facts.ofPackage {
		if !s.inScope(pkg, pkg) {
			continue
		}
		facts = slices.DeleteFunc(facts, func(f fact) bool { return !s.search.matchesFact(f) })
		if len(facts) > 0 {
			entries = append(entries, &entry{kind: packageEntry, name: pkg, pkg: pkg, facts: facts})
		}
	}
	return entries
}

// services returns each service with those of its rpcs and facts that the search finds.
func (s selection) services() (entries []*entry) {
	for service, rpcs := range s.rpcs {
		if !s.inScope(service, service.Parent()) {
			continue
		}
		e := &entry{kind: serviceEntry, name: service, pkg: service.Parent()}
		hasMatchingFact := map[shape.Name]bool{}
		for _, f := range s.facts.ofDefinition[service] {
			if s.search.matchesFact(f) {
				e.facts = append(e.facts, f)
				hasMatchingFact[f.Subject] = true
			}
		}
		for _, rpc := range rpcs {
			if s.search.matches(string(rpc.Name)) || hasMatchingFact[rpc.Name] {
				e.rpcs = append(e.rpcs, rpc)
			}
		}
		e.members = len(e.rpcs)
		if e.rows() > 0 {
			entries = append(entries, e)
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

// types returns messages, enums, deleted types, and the places that have a memory.
func (s selection) types() (entries []*entry) {
	c := s.contract
	add := func(name, pkg shape.Name, members int) {
		if !s.inScope(name, pkg) || !s.typeMatches(name) {
			return
		}
		if memory := c.Retired[name]; memory != nil {
			members += len(memory.Fields) + len(memory.Values)
		}
		facts := s.facts.ofDefinition[name]
		entries = append(entries, &entry{kind: typeEntry, name: name, pkg: pkg, members: members, facts: facts})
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

// typeMatches reports whether the search matches a type's name, a live member's, or a fact.
func (s selection) typeMatches(name shape.Name) bool {
	if s.search.matches(string(name)) || slices.ContainsFunc(s.facts.ofDefinition[name], s.search.matchesFact) {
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
