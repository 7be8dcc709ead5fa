package compat

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// place is a field or an rpc's payload that both sides have, and the types in it.
type place struct {
	// oldName and newName are those under which each side keeps its memory.
	oldName, newName shape.Name
	was, is          shape.Type
	// text names it for people. pkg and pos say where the new side declares it.
	text string
	pkg  shape.Name
	pos  shape.Pos
}

// changedPlaces returns the places in changed rpcs and messages that have a memory,
// or that now hold another type.
func (m *matching) changedPlaces() []place {
	var places []place
	matters := func(oldName shape.Name, was, is shape.Type) bool {
		return m.old.Retired[oldName] != nil || was.Name != "" && !m.sameType(was, is)
	}
	for _, name := range m.rpcNames {
		was, is := m.old.RPCs[name], m.new.RPCs[name]
		if was == nil || is == nil {
			continue
		}
		for _, p := range []place{
			payloadPlace(Request, was.RequestPlace(), was.Request, is.Request, is),
			payloadPlace(Response, was.ResponsePlace(), was.Response, is.Response, is),
		} {
			if matters(p.oldName, p.was, p.is) {
				places = append(places, p)
			}
		}
	}
	for _, p := range m.pairs {
		if !p.isNamed() || shape.IsWellKnown(p.newName) {
			continue
		}
		for _, f := range p.fields {
			// The type of a map is that of its values, which lie one message deeper than a list's.
			if f.old == nil || f.new == nil || (f.old.Cardinality == shape.Map) != (f.new.Cardinality == shape.Map) {
				continue
			}
			if oldName := shape.FieldPlace(p.oldName, f.old.Number); matters(oldName, f.old.Type, f.new.Type) {
				places = append(places, fieldPlace(p, f))
			}
		}
	}
	return places
}

func payloadPlace(kind PayloadKind, name shape.Name, was, is shape.Payload, rpc *shape.RPC) place {
	return place{
		oldName: name, newName: name,
		was: messageType(was), is: messageType(is),
		text: "the " + kind.String() + " of " + string(rpc.Name), pkg: rpc.Package(), pos: rpc.Pos,
	}
}

func fieldPlace(p *pair, f fieldMatch) place {
	return place{
		oldName: shape.FieldPlace(p.oldName, f.old.Number), newName: shape.FieldPlace(p.newName, f.new.Number),
		was: f.old.Type, is: f.new.Type,
		text: string(f.new.FullName(p.newName)), pkg: f.new.Home(p.newMessage.Package), pos: f.new.Pos,
	}
}

// placesHoldingTypes returns the old places that have a memory, in order, by the type that they hold.
func (m *matching) placesHoldingTypes() map[shape.Name][]shape.Name {
	places := map[shape.Name][]shape.Name{}
	for name := range m.old.Retired {
		if t, isPlace := m.old.TypeAt(name); isPlace && t.Name != "" {
			places[t.Name] = append(places[t.Name], name)
		}
	}
	for _, names := range places {
		slices.Sort(names)
	}
	return places
}

// placesGettingTypes returns the places with a memory that come to hold another type, by that type.
func (m *matching) placesGettingTypes() map[shape.Name][]shape.Name {
	places := map[shape.Name][]shape.Name{}
	for _, at := range m.changedPlaces() {
		if m.old.Retired[at.oldName] != nil {
			places[at.is.Name] = append(places[at.is.Name], at.oldName)
		}
	}
	return places
}
