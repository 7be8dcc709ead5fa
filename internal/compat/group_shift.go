package compat

import (
	"cmp"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file finds the members that were shifted to other numbers, because one was
// inserted above them or deleted. A deletion is an insertion seen from the new
// side, so one search serves both.

// slot is a field or an enum value on one side.
type slot struct {
	name   string
	number int32
	// index is its place among the members of its type, by number.
	index int
}

// memberChange is a finding about a member. A slot is nil if that side lacks it.
type memberChange struct {
	*Finding
	from, to *slot
}

// shiftedMembers groups each message and each enum by itself.
func shiftedMembers(findings []*Finding) []*Group {
	var groups []*Group
	for _, owner := range bucketsBy(findings, ownerOf) {
		var forward, backward []memberChange
		for _, f := range owner.findings {
			was, is := slotsOf(f.Site)
			forward = append(forward, memberChange{Finding: f, from: was, to: is})
			backward = append(backward, memberChange{Finding: f, from: is, to: was})
		}
		if s := findShift(forward); len(s.moved) > 0 {
			groups = append(groups, s.asInsertion(owner.key.new))
		}
		if s := findShift(backward); len(s.moved) > 0 {
			groups = append(groups, s.asDeletion(owner.key.new))
		}
	}
	return groups
}

// ownerOf returns the type of a finding's member, if both sides have that type. An
// extension has none: it is declared elsewhere, so no edit of the type moves it.
func ownerOf(f *Finding) (namePair, bool) {
	site := f.Site
	if site.OldEnum != nil && site.NewEnum != nil {
		return namePair{site.OldEnum.Name, site.NewEnum.Name}, site.OldValue != nil || site.NewValue != nil
	}
	field := site.Field()
	if field == nil || field.IsExtension() || site.OldMessage == nil || site.NewMessage == nil {
		return namePair{}, false
	}
	return namePair{site.OldMessage.Name, site.NewMessage.Name}, true
}

func slotsOf(site Site) (was, is *slot) {
	if site.IsEnum() {
		return valueSlot(site.OldEnum, site.OldValue), valueSlot(site.NewEnum, site.NewValue)
	}
	return fieldSlot(site.OldMessage, site.OldField), fieldSlot(site.NewMessage, site.NewField)
}

func fieldSlot(m *shape.Message, f *shape.Field) *slot {
	if f == nil {
		return nil
	}
	byNumber := func(other shape.Field, number int32) int { return cmp.Compare(other.Number, number) }
	index, _ := slices.BinarySearchFunc(m.Fields, f.Number, byNumber)
	return &slot{name: f.Name, number: f.Number, index: index}
}

func valueSlot(e *shape.Enum, v *shape.Value) *slot {
	if v == nil {
		return nil
	}
	byNumber := func(other shape.Value, number int32) int { return cmp.Compare(other.Number, number) }
	index, _ := slices.BinarySearchFunc(e.Values, v.Number, byNumber)
	return &slot{name: v.Name, number: v.Number, index: index}
}

// shift is some inserted members, and those that moved to make room. Each list is by number.
type shift struct{ inserted, moved []memberChange }

func findShift(changes []memberChange) shift {
	var added, raised []memberChange
	for _, c := range changes {
		switch {
		case c.from == nil:
			added = append(added, c)
		case c.to != nil && c.to.number > c.from.number:
			raised = append(raised, c)
		}
	}
	slices.SortStableFunc(added, func(a, b memberChange) int { return cmp.Compare(a.to.number, b.to.number) })
	slices.SortStableFunc(raised, func(a, b memberChange) int { return cmp.Compare(a.from.number, b.from.number) })
	moved := pushedBy(added, raised)
	return shift{inserted: inRoomLeftBy(moved, added), moved: moved}
}

// pushedBy returns the raised members that lost their number to an added one or to
// another that was pushed, and those that moved along across a gap in the numbers.
func pushedBy(added, raised []memberChange) []memberChange {
	taken := map[int32]bool{}
	for _, c := range added {
		taken[c.to.number] = true
	}
	var pushed []memberChange
	for _, c := range raised {
		movesAlong := len(pushed) > 0 && c.movesInStepWith(pushed[len(pushed)-1])
		if taken[c.from.number] || movesAlong {
			taken[c.to.number] = true
			pushed = append(pushed, c)
		}
	}
	return pushed
}

func (c memberChange) movesInStepWith(above memberChange) bool {
	return c.from.index == above.from.index+1 && c.distance() == above.distance()
}

func (c memberChange) distance() int64 { return int64(c.to.number) - int64(c.from.number) }

// inRoomLeftBy returns the added members whose number some member left or passed over.
func inRoomLeftBy(moved, added []memberChange) []memberChange {
	var inserted []memberChange
	for _, c := range added {
		for len(moved) > 0 && moved[0].to.number < c.to.number {
			moved = moved[1:]
		}
		if len(moved) > 0 && moved[0].from.number <= c.to.number {
			inserted = append(inserted, c)
		}
	}
	return inserted
}

// onlyMoved lets a member have another name too. Under a new number, that can only
// be its old name in another style.
func (c memberChange) onlyMoved() bool {
	return c.hasOnly(FieldRenumbered, ValueRenumbered, NumberReused, FieldRenamed, ValueRenamed) &&
		c.keepsItsJSONOptions()
}

// keepsItsJSONOptions reports whether the member's JSON changes only as its name does.
func (c memberChange) keepsItsJSONOptions() bool {
	if was, is := c.Site.OldValue, c.Site.NewValue; c.Site.IsEnum() {
		isPlain := was.JSONName == was.Name && is.JSONName == is.Name
		return slices.Equal(was.Aliases, is.Aliases) && (isPlain || was.JSONName == is.JSONName)
	}
	was, is := c.Site.OldField, c.Site.NewField
	isPlain := !hasOwnJSONName(was) && !hasOwnJSONName(is)
	return isPlain || was.JSONName == is.JSONName
}

func (c memberChange) isRestyled() bool { return c.onlyMoved() && c.from.name != c.to.name }

// group leaves out the members that changed in some further way. The title and the
// remedy still count them, since the others cannot move back without them.
func (s shift) group(owner shape.Name, ofFields, ofValues GroupKind) *Group {
	g := &Group{Kind: ofFields, Subject: owner, Package: s.moved[0].Package}
	g.advise(Advice{Harm: aboutBinary, Effect: s.effect()})
	g.advise(Advice{Harm: aboutJSON, Effect: s.jsonEffect()})
	if s.isEnum() {
		g.Kind = ofValues
	}
	for _, c := range s.inserted {
		// JSON has no numbers, so what breaks it is something else, such as a required field.
		if c.Impact.On(JSON) != Breaking {
			g.Members = append(g.Members, c.Finding)
		}
	}
	for _, c := range s.moved {
		if c.onlyMoved() {
			g.Members = append(g.Members, c.Finding)
		}
	}
	return g
}
