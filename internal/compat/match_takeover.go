package compat

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// findTakenOver returns the names that a new type has taken over: the old type
// lives on under a new name, and no place on the wire has the name on both sides.
func (m *matching) findTakenOver() map[shape.Name]bool {
	heirs := m.heirs()
	hasChanged := func(name shape.Name) bool { return m.byName[namePair{name, name}] != nil }
	names := slices.Sorted(maps.Keys(heirs))
	if !slices.ContainsFunc(names, hasChanged) {
		return nil
	}
	// A root is found by its name, so for it the name is the place.
	for _, root := range slices.Concat(rootsAmong(m.old, slices.Clone(names)), rootsAmong(m.new, names)) {
		delete(heirs, root)
	}
	t := newTraffic(m)
	t.visit(t.startNodes(heirs), func(*node) {})

	takenOver := map[shape.Name]bool{}
	for name, candidates := range heirs {
		tookItsPlace := func(heir shape.Name) bool { return t.wasVisited(name, heir) }
		if hasChanged(name) && !t.wasVisited(name, name) && slices.ContainsFunc(candidates, tookItsPlace) {
			takenOver[name] = true
		}
	}
	return takenOver
}

// heirs returns the new types that stand somewhere in the place of each own type
// whose name is still in use, and does not itself travel in an Any.
func (m *matching) heirs() map[shape.Name][]shape.Name {
	heirs := map[shape.Name][]shape.Name{}
	for _, p := range m.pairs {
		was, _ := p.origins()
		isReplaced := p.relation == retargeted && p.isNamed() && !defines(m.old, p.newName)
		if isReplaced && was == shape.Own && !m.anyPayloads.Named.Match(p.oldName) && p.keepsEveryMember() {
			heirs[p.oldName] = append(heirs[p.oldName], p.newName)
		}
	}
	return heirs
}

// keepsEveryMember reports whether the new type has each old member under its name and
// number, as the same type under another name does, and a wrapper or a summary does not.
func (p *pair) keepsEveryMember() bool {
	if p.values != nil {
		return !slices.ContainsFunc(p.values.matches, func(m valueMatch) bool {
			return m.old != nil && (m.new == nil || m.new.Number != m.old.Number)
		})
	}
	return !slices.ContainsFunc(p.fields, func(m fieldMatch) bool {
		if m.old == nil {
			return m.new.Type.Name == p.oldName
		}
		return m.new == nil || m.new.Name != m.old.Name || m.new.Number != m.old.Number
	})
}

// startNodes returns a node for every rpc's payloads, and for every old message that
// has no heir. Whatever the new side lacks may just be missing from its inputs, so
// the types that it held are taken to travel as before.
func (t *traffic) startNodes(heirs map[shape.Name][]shape.Name) []*node {
	var nodes []*node
	asBefore := func(name shape.Name) { nodes = append(nodes, t.node(name, name)) }
	for name, rpc := range t.old.RPCs {
		if t.new.RPCs[name] == nil {
			asBefore(rpc.Request.Message)
			asBefore(rpc.Response.Message)
		} else {
			payloads := t.payloadsOf(name)
			nodes = append(nodes, payloads.request, payloads.response)
		}
	}
	for name, message := range t.old.Messages {
		switch current := t.currentName(name); {
		case heirs[name] != nil:
		case t.new.Messages[current] != nil:
			nodes = append(nodes, t.node(name, current))
		default:
			for i := range message.Fields {
				asBefore(message.Fields[i].Type.Name)
			}
		}
	}
	return nodes
}
