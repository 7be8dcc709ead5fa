package compat

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// place is a field or an rpc's payload of the new side, and the types in it.
type place struct {
	// oldName and newName are those under which each side keeps its memory.
	oldName, newName shape.Name
	// was is zero if the old side had no type here.
	was, is shape.Type
	// wasMap is the old field, if that was a map and the new one is not.
	wasMap *shape.Field
	// isInherited is set if the old place lives on in another message.
	isInherited bool
	// text names it for people. pkg and pos say where the new side declares it.
	text string
	pkg  shape.Name
	pos  shape.Pos
}

// changedPlaces returns the places in changed rpcs and messages that have a memory or
// now hold another type, and those that are back with a memory.
func (m *matching) changedPlaces() []place {
	places := slices.Concat(m.changedPayloads(), m.changedFields())
	for _, name := range m.old.Places() {
		current := name.WithHolder(m.currentName(name.Holder()))
		if _, isThere := m.new.TypeAt(current); isThere && m.old.HasRetired(name) {
			places = append(places, m.newPlace(name, current, shape.Type{}))
		}
	}
	return places
}

func (m *matching) matters(oldName shape.Name, was, is shape.Type) bool {
	return m.old.Retired[oldName] != nil || was.Name != "" && !m.sameType(was, is)
}

func (m *matching) changedPayloads() (places []place) {
	add := func(name shape.Name, was, is shape.Payload) {
		if m.matters(name, messageType(was), messageType(is)) {
			places = append(places, m.newPlace(name, name, messageType(was)))
		}
	}
	for _, name := range m.rpcNames {
		if was, is := m.old.RPCs[name], m.new.RPCs[name]; was != nil && is != nil {
			add(was.RequestPlace(), was.Request, is.Request)
			add(was.ResponsePlace(), was.Response, is.Response)
		}
	}
	return places
}

func (m *matching) changedFields() (places []place) {
	for _, p := range m.pairs {
		if !p.isNamed() || m.new.Messages[p.newName] == nil {
			continue
		}
		for _, f := range p.fields {
			if f.old == nil || f.new == nil {
				continue
			}
			oldName := shape.FieldPlace(p.oldName, f.old.Number)
			stopsBeingMap := f.old.Cardinality == shape.Map && f.new.Cardinality != shape.Map
			if !stopsBeingMap && !m.matters(oldName, f.old.Type, f.new.Type) {
				continue
			}
			at := m.newPlace(oldName, shape.FieldPlace(p.newName, f.new.Number), f.old.Type)
			at.isInherited = p.relation == retargeted
			if stopsBeingMap {
				at.wasMap = f.old
			}
			// The type of a map is that of its values, which lie one message deeper. So
			// what is remembered of a message says nothing about a map in its place.
			if f.new.Cardinality != shape.Map || f.old.Cardinality == shape.Map {
				places = append(places, at)
			}
		}
	}
	return places
}

// newPlace describes a place that the new side has.
func (m *matching) newPlace(oldName, newName shape.Name, was shape.Type) place {
	at := place{oldName: oldName, newName: newName, was: was}
	at.is, _ = m.new.TypeAt(newName)
	holder := newName.Holder()
	if field := m.new.FieldAt(newName); field != nil {
		at.text = string(field.FullName(holder))
		at.pkg = field.Home(m.new.Messages[holder].Package)
		at.pos = field.Pos
		return at
	}
	rpc := m.new.RPCs[holder]
	at.text = "the response of " + string(holder)
	if newName == rpc.RequestPlace() {
		at.text = "the request of " + string(holder)
	}
	at.pkg = rpc.Package()
	at.pos = rpc.Pos
	return at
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
