package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Revision is a frozen contract, to browse and search.
type Revision struct {
	*api.Revision
	Shape *shape.Contract
	At    Address
}

func (r Revision) frame() (string, string, []Link) {
	title, trail := fmt.Sprint("Revision ", r.GetNumber()), []Link{{r.GetContract(), ContractPath(r.GetContract())}}
	if name := r.At.Query.Get("name"); name != "" {
		trail = append(trail, Link{title, r.At.Path}, Link{Text: clip(80, shape.Name(name).Short())})
	} else {
		trail = append(trail, Link{Text: title})
	}
	return "revision", title + ": " + r.GetContract(), trail
}

// Census says how much the revision holds.
func (r Revision) Census() string { return report.Census(r.Shape, nil) }

// Packages lists the packages to choose from. Past its limit, search finds the rest.
func (r Revision) Packages() []string {
	const most = 1500
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.Shape.Packages())) {
		if name != "" && len(name) <= 120 && len(names) < most {
			names = append(names, string(name))
		}
	}
	return names
}

// entry is a service or a type, or a stretch of a long one.
type entry struct {
	name, pkg shape.Name
	rpcs      []*shape.RPC
	// The entry shows the members from start to end.
	start, end int
}

const (
	rowsToAPage   = 400
	rowsToAnEntry = 200
)

// DefinitionList is one page of a revision.
type DefinitionList struct {
	Items []definition
	Pager pager
	Total int
}

// Definitions returns the page of services and types that the address asks for.
func (r Revision) Definitions() DefinitionList {
	var list DefinitionList
	var stretches []entry
	for _, e := range r.entries() {
		list.Total++
		for size := e.end; e.start == 0 || e.start < size; e.start += rowsToAnEntry {
			e.end = min(e.start+rowsToAnEntry, size)
			stretches = append(stretches, e)
		}
	}
	const headingRows = 6
	stretches, list.Pager = paginate(r.At, stretches, rowsToAPage, func(e entry) int { return headingRows + e.end - e.start }, nil)
	for _, e := range stretches {
		list.Items = append(list.Items, r.define(e))
	}
	return list
}

// entries returns what the address selects: services, then types, by name.
func (r Revision) entries() []entry {
	query := r.At.Query
	exact, pkg, search := shape.Name(query.Get("name")), shape.Name(query.Get("package")), strings.ToLower(strings.TrimSpace(query.Get("q")))
	matches := func(name string) bool { return search == "" || strings.Contains(strings.ToLower(name), search) }
	inScope := func(name, home shape.Name) bool { return (exact == "" || name == exact) && (pkg == "" || home == pkg) }

	services := map[shape.Name][]*shape.RPC{}
	for _, rpcs := range []map[shape.Name]*shape.RPC{r.Shape.RPCs, r.Shape.RetiredRPCs} {
		for name, rpc := range rpcs {
			if inScope(rpc.Service(), rpc.Package()) && matches(string(name)) {
				services[rpc.Service()] = append(services[rpc.Service()], rpc)
			}
		}
	}
	var entries, types []entry
	for _, name := range slices.Sorted(maps.Keys(services)) {
		entries = append(entries, entry{name: name, pkg: name.Parent(), rpcs: services[name], end: len(services[name])})
	}
	add := func(name, home shape.Name, members int, memberMatches func() bool) {
		if inScope(name, home) && (matches(string(name)) || memberMatches()) {
			if memory := r.Shape.Retired[name]; memory != nil {
				members += len(memory.Fields) + len(memory.Values)
			}
			types = append(types, entry{name: name, pkg: home, end: members})
		}
	}
	for name, m := range r.Shape.Messages {
		add(name, m.Package, len(m.Fields), func() bool { return slices.ContainsFunc(m.Fields, func(f shape.Field) bool { return matches(f.Name) }) })
	}
	for name, e := range r.Shape.Enums {
		add(name, e.Package, len(e.Values), func() bool { return slices.ContainsFunc(e.Values, func(v shape.Value) bool { return matches(v.Name) }) })
	}
	for name, memory := range r.Shape.Retired {
		if r.Shape.Messages[name] == nil && r.Shape.Enums[name] == nil {
			add(name, memory.Package, 0, func() bool { return false })
		}
	}
	// What a search names comes before what only has a member of that name.
	slices.SortFunc(types, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	var byMember []entry
	for _, e := range types {
		if matches(string(e.name)) {
			entries = append(entries, e)
		} else {
			byMember = append(byMember, e)
		}
	}
	return append(entries, byMember...)
}
