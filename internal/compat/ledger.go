package compat

import (
	"maps"
	"slices"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// ledger knows what each number and name of one type has meant so far.
type ledger struct {
	// numbers and spellings have one live claimant, or a retired one from each memory.
	numbers   map[int32][]*member
	spellings map[string][]*member
	// was and is are the two sides' reservations.
	was, is  shape.Reserved
	editions bool
	// isComplete reports whether every memory that the type must respect is entered here.
	isComplete func() bool
	// occupant returns the name of the new side's member with a number, or "".
	occupant func(number int32) string
	// keyHolders has the name of the new side's field with each JSON key.
	keyHolders func() map[string]string
	free       func() *freeNumbers
}

// memoriesOf returns the names of the memories that a pair's members must respect: that
// of the old type and, if the type stays where it is, those of the places that hold it.
func (j *judge) memoriesOf(p *pair) []shape.Name {
	if p.relation == retargeted {
		return []shape.Name{p.oldName}
	}
	return append([]shape.Name{p.oldName}, j.placesHolding()[p.oldName]...)
}

// ledgerOf enters the named memories of the old side, and then the pair's old members.
func (j *judge) ledgerOf(p *pair, memories []shape.Name) *ledger {
	l := &ledger{numbers: map[int32][]*member{}, spellings: map[string][]*member{}}
	l.isComplete = sync.OnceValue(func() bool { return j.areAllMemories(p, memories) })
	l.free = func() *freeNumbers { return j.freeNumbersOf(p) }
	if p.oldMessage != nil {
		j.enterFields(l, p, memories)
	} else {
		j.enterValues(l, p, memories)
	}
	return l
}

// areAllMemories reports whether a pair's new type is held to none but the named ones.
func (j *judge) areAllMemories(p *pair, memories []shape.Name) bool {
	isNamed := map[shape.Name]bool{}
	for _, name := range memories {
		isNamed[name] = true
	}
	isLeftOut := func(name shape.Name) bool { return j.old.Retired[name] != nil && !isNamed[name] }
	if isLeftOut(p.oldName) || isLeftOut(p.newName) {
		return false
	}
	return !slices.ContainsFunc(j.placesGetting()[p.newName], isLeftOut)
}

func (j *judge) enterFields(l *ledger, p *pair, memories []shape.Name) {
	was, is := p.oldMessage, p.newMessage
	l.was = was.Reserved
	l.is = is.Reserved
	l.editions = is.Editions
	l.occupant = func(number int32) string {
		if f := is.Field(number); f != nil {
			return f.Name
		}
		return ""
	}
	l.keyHolders = sync.OnceValue(func() map[string]string {
		holders := map[string]string{}
		for i := range is.Fields {
			holders[is.Fields[i].JSONName] = is.Fields[i].Name
		}
		return holders
	})
	for _, name := range memories {
		for _, r := range j.old.MemoryOf(name).Fields {
			isStale := r.Stale || j.isDisplaced(r.Type.Name)
			r.Type.Name = j.currentName(r.Type.Name)
			m := fieldMember(&r.Field)
			m.stale = isStale
			l.enterRetired(m, r.Except)
		}
	}
	for i := range was.Fields {
		l.enterLive(fieldMember(&was.Fields[i]))
	}
}

func (j *judge) enterValues(l *ledger, p *pair, memories []shape.Name) {
	was, is := p.oldEnum, p.newEnum
	l.was = was.Reserved
	l.is = is.Reserved
	l.editions = is.Editions
	l.occupant = func(number int32) string {
		if v := is.Value(number); v != nil {
			return v.Name
		}
		return ""
	}
	for _, name := range memories {
		for _, r := range j.old.MemoryOf(name).Values {
			l.enterRetired(valueMember(&r.Value), r.Except)
		}
	}
	for i := range was.Values {
		l.enterLive(valueMember(&was.Values[i]))
	}
}

func (l *ledger) enterRetired(m *member, except shape.Except) {
	m.retired = true
	if !except.Number {
		l.numbers[m.number] = append(l.numbers[m.number], m)
	}
	for _, spelling := range m.spellings {
		if !slices.Contains(except.Spellings, spelling) {
			l.spellings[spelling] = append(l.spellings[spelling], m)
		}
	}
}

func (l *ledger) enterLive(m *member) {
	alone := []*member{m}
	l.numbers[m.number] = alone
	for _, spelling := range m.spellings {
		l.spellings[spelling] = alone
	}
}

// comesBack reports whether m is a retired element, unchanged.
func (l *ledger) comesBack(m *member) bool {
	return slices.ContainsFunc(l.numbers[m.number], m.isTwinOf) || slices.ContainsFunc(l.spellings[m.name], m.isTwinOf)
}

// retiredTwinOf returns the retired field that an added one brings back, or nil.
func (l *ledger) retiredTwinOf(match fieldMatch) *shape.Field {
	if match.old != nil {
		return nil
	}
	m := fieldMember(match.new)
	claimants := slices.Concat(l.numbers[m.number], l.spellings[m.name])
	if i := slices.IndexFunc(claimants, m.isTwinOf); i >= 0 {
		return claimants[i].field
	}
	return nil
}

// keepOnlyRetired forgets the old side's live members and reservations, for a type that
// has been compared with those already.
func (l *ledger) keepOnlyRetired() {
	isLive := func(claimants []*member) bool { return !claimants[0].retired }
	maps.DeleteFunc(l.numbers, func(_ int32, claimants []*member) bool { return isLive(claimants) })
	maps.DeleteFunc(l.spellings, func(_ string, claimants []*member) bool { return isLive(claimants) })
	l.was = shape.Reserved{}
}

// retiredWithNumbers returns the retired members that still claim a number, in its order.
func (l *ledger) retiredWithNumbers() []*member {
	var members []*member
	for _, number := range slices.Sorted(maps.Keys(l.numbers)) {
		if m := l.numbers[number][0]; m.retired {
			members = append(members, m)
		}
	}
	return members
}

// firstClaimantOf returns the name of a member that has or had a number, or "".
func (l *ledger) firstClaimantOf(number int32) string {
	if claimants := l.numbers[number]; claimants != nil {
		return claimants[0].name
	}
	return ""
}
