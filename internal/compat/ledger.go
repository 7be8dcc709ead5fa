package compat

import (
	"math"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// member is what fields and enum values have in common.
type member struct {
	name      string
	number    int32
	spellings []string
	// declaration has every fact, so two members with equal ones are the same member unchanged.
	declaration Spelling
	retired     bool
}

func fieldMember(f *shape.Field) *member {
	return &member{name: f.Name, number: f.Number, spellings: f.Spellings(), declaration: SpellField(f)}
}

func valueMember(v *shape.Value) *member {
	return &member{name: v.Name, number: v.Number, spellings: v.Spellings(), declaration: SpellValue(v)}
}

// ledger knows what each number and name of one type has meant so far.
type ledger struct {
	numbers   map[int32]*member
	spellings map[string]*member
	// was and is are the two sides' reservations.
	was, is  shape.Reserved
	editions bool

	// unavailable are the numbers that takeFreeNumber must pass over.
	unavailable shape.Ranges
	// highest is the highest number in use outside those.
	highest int32
}

func newLedger(was, is shape.Reserved, editions bool) *ledger {
	return &ledger{
		numbers:     map[int32]*member{},
		spellings:   map[string]*member{},
		was:         was,
		is:          is,
		editions:    editions,
		unavailable: shape.NewRanges(slices.Concat(was.Numbers, is.Numbers)...),
	}
}

func (j *judge) fieldLedger(was, is *shape.Message) *ledger {
	ledger := newLedger(was.Reserved, is.Reserved, is.Editions)
	notForFields := slices.Concat(was.ExtensionRanges, is.ExtensionRanges, shape.Ranges{shape.RuntimeNumbers})
	ledger.unavailable = shape.NewRanges(append(notForFields, ledger.unavailable...)...)
	if memory := j.old.Retired[was.Name]; memory != nil {
		for _, r := range memory.Fields {
			r.Type.Name = j.currentName(r.Type.Name)
			ledger.enterRetired(fieldMember(&r.Field), r.Except)
		}
	}
	for i := range was.Fields {
		ledger.enter(fieldMember(&was.Fields[i]), shape.Except{})
	}
	for i := range is.Fields {
		ledger.raiseHighest(is.Fields[i].Number)
	}
	return ledger
}

func (j *judge) valueLedger(was, is *shape.Enum) *ledger {
	ledger := newLedger(was.Reserved, is.Reserved, is.Editions)
	if memory := j.old.Retired[was.Name]; memory != nil {
		for _, r := range memory.Values {
			ledger.enterRetired(valueMember(&r.Value), r.Except)
		}
	}
	for i := range was.Values {
		ledger.enter(valueMember(&was.Values[i]), shape.Except{})
	}
	for i := range is.Values {
		ledger.raiseHighest(is.Values[i].Number)
	}
	return ledger
}

func (l *ledger) enterRetired(m *member, except shape.Except) {
	m.retired = true
	l.enter(m, except)
}

func (l *ledger) enter(m *member, except shape.Except) {
	l.raiseHighest(m.number)
	if !except.Number {
		l.numbers[m.number] = m
	}
	for _, spelling := range m.spellings {
		if !slices.Contains(except.Spellings, spelling) {
			l.spellings[spelling] = m
		}
	}
}

func (l *ledger) raiseHighest(number int32) {
	if !l.unavailable.Contains(number) {
		l.highest = max(l.highest, number)
	}
}

// takeFreeNumber returns a number above all in use that was never used, reserved or
// kept for extensions, and that it has not returned before.
func (l *ledger) takeFreeNumber() int64 {
	next := int64(l.highest) + 1
	if r, ok := l.unavailable.Find(int32(next)); ok {
		next = int64(r.High) + 1
	}
	l.highest = int32(min(next, math.MaxInt32-1))
	return next
}

// comesBack reports whether m is a retired element, unchanged.
func (l *ledger) comesBack(m *member) bool {
	return isRetiredTwin(l.numbers[m.number], m) || isRetiredTwin(l.spellings[m.name], m)
}

func isRetiredTwin(claimant, m *member) bool {
	return claimant != nil && claimant.retired && claimant.declaration.Stable == m.declaration.Stable
}
