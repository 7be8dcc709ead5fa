package compat

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// MaxReach is the length at which each list in a Reach is cut. With it, the
// work for a whole contract is linear in its size.
const MaxReach = 25

// Reach is where the subject of a finding travels. Each list is in order.
type Reach struct {
	// Requests and Responses name rpcs. Roots names root messages.
	Requests, Responses, Roots []shape.Name
	// More is set if a list was cut.
	More bool
}

// Reach returns where a finding's subject travels. The old contract decides
// wherever it has the subject, since no old peer takes part in other traffic.
func (r *Result) Reach(f *Finding) Reach {
	switch site := f.Site; {
	case site.Role == Response:
		return Reach{Responses: []shape.Name{f.Subject}}
	case site.OldRPC != nil || site.NewRPC != nil:
		return Reach{Requests: []shape.Name{f.Subject}}
	case site.OldEnum != nil:
		return r.oldReach().of(site.OldEnum.Name)
	case site.OldMessage != nil:
		return r.oldReach().of(site.OldMessage.Name)
	case site.NewEnum != nil:
		return r.newReach().of(site.NewEnum.Name)
	case site.NewMessage != nil:
		return r.newReach().of(site.NewMessage.Name)
	}
	return r.newReach().of(f.Subject)
}

// reachIndex has, for each type, the first MaxReach+1 of each kind of source.
type reachIndex map[shape.Name]*[3][]shape.Name

const (
	fromRequest = iota
	fromResponse
	fromRoot
)

func (index reachIndex) of(name shape.Name) (reach Reach) {
	if lists := index[name]; lists != nil {
		cut := func(list []shape.Name) []shape.Name {
			reach.More = reach.More || len(list) > MaxReach
			return slices.Clip(list[:min(len(list), MaxReach)])
		}
		requests, responses, roots := cut(lists[fromRequest]), cut(lists[fromResponse]), cut(lists[fromRoot])
		reach.Requests, reach.Responses, reach.Roots = requests, responses, roots
	}
	return reach
}

func newReachIndex(c *shape.Contract) reachIndex {
	index := reachIndex{}
	var pending []shape.Name
	// What lies below a type with a full list has a full list too.
	spread := func(kind int, source, start shape.Name) {
		for pending = append(pending, start); len(pending) > 0; {
			name := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if index[name] == nil {
				index[name] = new([3][]shape.Name)
			}
			list := &index[name][kind]
			if n := len(*list); n > MaxReach || n > 0 && (*list)[n-1] == source {
				continue
			}
			*list = append(*list, source)
			if m := c.Messages[name]; m != nil {
				for i := range m.Fields {
					if next := m.Fields[i].Type.Name; next != "" {
						pending = append(pending, next)
					}
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.RPCs)) {
		spread(fromRequest, name, c.RPCs[name].Request.Message)
		spread(fromResponse, name, c.RPCs[name].Response.Message)
	}
	// What an rpc reaches is referred to from outside its cycle, so it is no root.
	var unreached []shape.Name
	for name := range c.Messages {
		if index[name] == nil {
			unreached = append(unreached, name)
		}
	}
	for _, name := range rootsAmong(c, unreached) {
		spread(fromRoot, name, name)
	}
	return index
}

// Roots returns a contract's root messages, in order: those that nothing
// outside their own reference cycle refers to.
func Roots(c *shape.Contract) []shape.Name {
	return rootsAmong(c, slices.Collect(maps.Keys(c.Messages)))
}

func rootsAmong(c *shape.Contract, names []shape.Name) []shape.Name {
	slices.Sort(names)
	g := newGraph(c, names, nil)
	return slices.DeleteFunc(names, func(name shape.Name) bool { return !g.isRoot(name) })
}
