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
	// Requests and Responses name rpcs. Roots names the messages that travel by
	// themselves: root messages, and those that surely travel in an Any.
	Requests, Responses, Roots []shape.Name
	// More is set if a list was cut.
	More bool
}

// Reach returns where a finding's subject travels. The old contract decides
// wherever it has the subject, since no old peer takes part in other traffic.
func (f *Finding) Reach() Reach {
	reach := f.wholeReach()
	if f.flow != nil {
		keep := func(names []shape.Name, flows bool) []shape.Name {
			if !flows {
				return nil
			}
			return names
		}
		reach.Requests = keep(reach.Requests, f.flow.inRequests)
		reach.Responses = keep(reach.Responses, f.flow.inResponses)
		reach.Roots = keep(reach.Roots, f.flow.inMessages)
	}
	return reach
}

func (f *Finding) wholeReach() Reach {
	switch name, isOld := f.enclosingType(); {
	case f.Site.Payload == Response:
		return Reach{Responses: []shape.Name{f.Subject}}
	case name == "":
		return Reach{Requests: []shape.Name{f.Subject}}
	case isOld:
		return f.Of.oldReach().of(name)
	default:
		return f.Of.newReach().of(name)
	}
}

// enclosingType returns the type that a finding lies in, and on which side it goes
// by that name. A finding about an rpc has none.
func (f *Finding) enclosingType() (name shape.Name, isOld bool) {
	switch site := f.Site; {
	case site.OldRPC != nil || site.NewRPC != nil:
		return "", false
	case site.OldEnum != nil:
		return site.OldEnum.Name, true
	case site.OldMessage != nil:
		return site.OldMessage.Name, true
	case site.NewEnum != nil:
		return site.NewEnum.Name, false
	case site.NewMessage != nil:
		return site.NewMessage.Name, false
	}
	return f.Subject, false
}

// around returns the part of one side that contains the findings' types. A few
// changes to a large contract then cost one pass over it.
func around(c *shape.Contract, findings []*Finding, isOld bool) *shape.Contract {
	var types []shape.Name
	for _, f := range findings {
		if name, isOnOldSide := f.enclosingType(); isOnOldSide == isOld {
			types = append(types, name)
		}
	}
	part, within := shape.NewContract(), containing(c, types)
	for name := range within {
		if m := c.Messages[name]; m != nil {
			part.Messages[name] = m
		}
	}
	for name, r := range c.RPCs {
		if within[r.Request.Message] || within[r.Response.Message] {
			part.RPCs[name] = r
		}
	}
	return part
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
		reach.Requests = cut(lists[fromRequest])
		reach.Responses = cut(lists[fromResponse])
		reach.Roots = cut(lists[fromRoot])
	}
	return reach
}

func newReachIndex(c *shape.Contract, payloads AnyPayloads) reachIndex {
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
	for _, name := range payloads.WithRoots(c, rootsAmong(c, unreached)) {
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
	g := newGraph(c, names, nil, nil)
	return slices.DeleteFunc(names, func(name shape.Name) bool { return !g.isRoot(name) })
}
