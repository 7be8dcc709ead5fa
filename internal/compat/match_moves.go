package compat

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// side is one of the two contracts in a comparison.
type side uint8

const (
	oldSide side = iota
	newSide
)

func (s side) other() side { return newSide - s }

func (m *matching) contractOn(s side) *shape.Contract { return [...]*shape.Contract{m.old, m.new}[s] }

func (f fieldMatch) on(s side) *shape.Field { return [...]*shape.Field{f.old, f.new}[s] }

// matchMoves finds the fields that went into a sub-message, or came out of one.
func (m *matching) matchMoves() {
	for _, p := range m.pairs {
		for i := range p.fields {
			for _, s := range []side{oldSide, newSide} {
				if p.fields[i].on(s.other()) == nil {
					p.onlyOn[s] = append(p.onlyOn[s], &p.fields[i])
				}
			}
		}
	}
	for _, p := range m.pairs {
		m.searchSubMessages(p, newSide)
		m.searchSubMessages(p, oldSide)
	}
}

// moveSearch looks, in the sub-messages of one side, for the fields that only the
// other side has at the top.
type moveSearch struct {
	*matching
	inner side
	pair  *pair
	// sought is by folded name.
	sought map[string]*fieldMatch
}

func (m *matching) searchSubMessages(p *pair, inner side) {
	outer := inner.other()
	if len(p.onlyOn[outer]) == 0 {
		return
	}
	s := moveSearch{m, inner, p, map[string]*fieldMatch{}}
	for _, match := range p.onlyOn[outer] {
		s.sought[foldName(match.on(outer).Name)] = match
	}
	for _, match := range p.fields {
		holder := match.on(inner)
		switch {
		case holder == nil || holder.Type.Kind != shape.MessageKind:
		case p.isOneSubMessage(match):
			s.searchChanged(holder, m.pairOf(match.old.Type, match.new.Type))
		default:
			s.searchWhole([]*shape.Field{holder}, map[shape.Name]bool{})
		}
	}
}

// isOneSubMessage reports whether both sides hold a message in this field, for one purpose.
func (p *pair) isOneSubMessage(m fieldMatch) bool {
	isMessage := func(f *shape.Field) bool { return f != nil && f.Type.Kind == shape.MessageKind }
	return isMessage(m.old) && isMessage(m.new) && !p.areUnrelatedFields(m.old, m.new)
}

// searchChanged looks among the fields that a sub-message has on the inner side alone.
// Its pair is nil if it is alike on both.
func (s moveSearch) searchChanged(holder *shape.Field, p *pair) {
	if p == nil || !s.afford(len(p.onlyOn[s.inner])) {
		return
	}
	visited := map[shape.Name]bool{}
	for _, match := range p.onlyOn[s.inner] {
		path := []*shape.Field{holder, match.on(s.inner)}
		if found, _ := s.find(path); found != nil {
			found.nestedAt = path
		} else {
			s.searchWhole(path, visited)
		}
	}
}

// searchWhole looks in the message at the end of a path that the outer side lacks.
func (s moveSearch) searchWhole(path []*shape.Field, visited map[shape.Name]bool) {
	const deepest = 4
	name := path[len(path)-1].Type.Name
	message := s.contractOn(s.inner).Messages[name]
	if message == nil || visited[name] || len(path) > deepest || !s.afford(len(message.Fields)) {
		return
	}
	visited[name] = true
	// A type that both sides have was not made for these fields, and may just
	// happen to have an id or a name. There, one bare name is not enough.
	isMadeForThem := !defines(s.contractOn(s.inner.other()), name)
	hits := map[*fieldMatch][]*shape.Field{}
	isWrapped := s.pair.relation == retargeted && (name == s.pair.oldName || name == s.pair.newName)
	isConvincing := isMadeForThem || isWrapped || len(message.Fields) == 1
	for i := range message.Fields {
		further := append(slices.Clip(path), &message.Fields[i])
		if found, isQualified := s.find(further); found != nil {
			hits[found] = further
			isConvincing = isConvincing || isQualified || len(hits) > 1
		} else if isMadeForThem {
			s.searchWhole(further, visited)
		}
	}
	if isConvincing {
		for found, at := range hits {
			found.nestedAt = at
		}
	}
}

// find returns the sought field that the last of a path stands for, or nil. Its name
// is qualified if it starts with that of the holder, as address_city for address.city.
func (s moveSearch) find(path []*shape.Field) (found *fieldMatch, isQualified bool) {
	holder, f := path[len(path)-2], path[len(path)-1]
	for _, prefix := range []string{holder.Name, holder.Type.Name.Short(), ""} {
		match := s.sought[foldName(prefix+f.Name)]
		if match != nil && match.nestedAt == nil && s.holdsSameData(match.on(s.inner.other()), f) {
			return match, prefix != ""
		}
	}
	return nil, false
}

// holdsSameData tells a field that moved from one that was replaced by another kind of data.
func (s moveSearch) holdsSameData(outer, inner *shape.Field) bool {
	switch {
	case !isSameContainer(outer, inner):
		return false
	case outer.Type.Name != "" || inner.Type.Name != "":
		return s.currentName(outer.Type.Name) == s.currentName(inner.Type.Name) ||
			outer.Type.Name.Short() == inner.Type.Name.Short()
	}
	return readBinary(element{Type: outer.Type}, element{Type: inner.Type}).verdict != Breaking
}
