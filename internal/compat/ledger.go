package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// member is what fields and enum values have in common.
type member struct {
	name      string
	number    int32
	spellings []string
	// text spells every fact, so equal texts mean the same element unchanged.
	text    Spelling
	retired bool
}

func fieldMember(f *shape.Field) *member {
	return &member{name: f.Name, number: f.Number, spellings: f.Spellings(), text: SpellField(f)}
}

func valueMember(v *shape.Value) *member {
	return &member{name: v.Name, number: v.Number, spellings: v.Spellings(), text: SpellValue(v)}
}

// ledger knows what each number and name of one type has meant so far.
type ledger struct {
	numbers   map[int32]*member
	spellings map[string]*member
	// was and is are the two sides' reservations.
	was, is  shape.Reserved
	editions bool

	// off are the numbers that takeFreeNumber must pass over; it starts above top.
	off shape.Ranges
	top int32
}

func newLedger(was, is shape.Reserved, editions bool) *ledger {
	return &ledger{
		numbers: map[int32]*member{}, spellings: map[string]*member{}, was: was, is: is, editions: editions,
		off: shape.NewRanges(slices.Concat(was.Numbers, is.Numbers)...),
	}
}

func (j *judge) fieldLedger(was, is *shape.Message) *ledger {
	book := newLedger(was.Reserved, is.Reserved, is.Editions)
	book.off = shape.NewRanges(slices.Concat(book.off, was.ExtensionRanges, is.ExtensionRanges, shape.Ranges{shape.RuntimeNumbers})...)
	if memory := j.old.Retired[was.Name]; memory != nil {
		for _, r := range memory.Fields {
			r.Type.Name = j.currentName(r.Type.Name)
			book.enterRetired(fieldMember(&r.Field), r.Except)
		}
	}
	for i := range was.Fields {
		book.enter(fieldMember(&was.Fields[i]), shape.Except{})
	}
	for i := range is.Fields {
		book.raiseTop(is.Fields[i].Number)
	}
	return book
}

func (j *judge) valueLedger(was, is *shape.Enum) *ledger {
	book := newLedger(was.Reserved, is.Reserved, is.Editions)
	if memory := j.old.Retired[was.Name]; memory != nil {
		for _, r := range memory.Values {
			book.enterRetired(valueMember(&r.Value), r.Except)
		}
	}
	for i := range was.Values {
		book.enter(valueMember(&was.Values[i]), shape.Except{})
	}
	for i := range is.Values {
		book.raiseTop(is.Values[i].Number)
	}
	return book
}

func (b *ledger) enterRetired(m *member, except shape.Except) {
	m.retired = true
	b.enter(m, except)
}

func (b *ledger) enter(m *member, except shape.Except) {
	b.raiseTop(m.number)
	if !except.Number {
		b.numbers[m.number] = m
	}
	for _, spelling := range m.spellings {
		if !slices.Contains(except.Spellings, spelling) {
			b.spellings[spelling] = m
		}
	}
}

func (b *ledger) raiseTop(number int32) {
	if !b.off.Contains(number) {
		b.top = max(b.top, number)
	}
}

// takeFreeNumber returns a number above all in use that was never used, reserved or
// kept for extensions, and that it has not returned before.
func (b *ledger) takeFreeNumber() int64 {
	next := int64(b.top) + 1
	if r, ok := b.off.Find(int32(next)); ok {
		next = int64(r.High) + 1
	}
	b.top = int32(min(next, 1<<31-2))
	return next
}

// comesBack reports whether m is a retired element, unchanged.
func (b *ledger) comesBack(m *member) bool {
	return isRetiredTwin(b.numbers[m.number], m) || isRetiredTwin(b.spellings[m.name], m)
}

func isRetiredTwin(holder, m *member) bool {
	return holder != nil && holder.retired && holder.text.Stable == m.text.Stable
}

// reuse judges the number and the spellings that m has and its former self,
// if any, had not.
func (b *ledger) reuse(m, former *member) (number, name aspect) {
	isOther := func(holder *member) bool {
		return holder != nil && !isRetiredTwin(holder, m) && (former == nil || holder.retired || holder.name != former.name)
	}
	back := b.comesBack(m)
	if holder := b.numbers[m.number]; former == nil || former.number != m.number {
		if isOther(holder) || !back && b.was.Numbers.Contains(m.number) {
			number = aspect{
				rule: NumberReused, impact: hurtsBothWays(Breaking, Safe),
				title:  fmt.Sprintf("takes number %d, which %s", m.number, history(holder)),
				effect: fmt.Sprintf("In binary, data from peers or stores that still use %d the old way is read as %s.", m.number, m.name),
			}
			if former == nil {
				number.remedy = fmt.Sprintf("Give %s number %d, which has never been used.", m.name, b.takeFreeNumber())
			} else {
				number.title, number.effect = "", fmt.Sprintf("Number %d %s, whose data is now read as %s.", m.number, history(holder), m.name)
				if holder == nil {
					number.effect = fmt.Sprintf("Number %d was reserved, and old data under it is now read as %s.", m.number, m.name)
				}
			}
		}
	}
	for _, spelling := range m.spellings {
		holder := b.spellings[spelling]
		if isOther(holder) || holder == nil && !back && b.was.HasName(spelling) {
			if former != nil && slices.Contains(former.spellings, spelling) {
				continue
			}
			name = aspect{
				rule: NameReused, impact: hurtsBothWays(Safe, Breaking),
				title:  fmt.Sprintf("takes the name %q, which %s", spelling, history(holder)),
				effect: fmt.Sprintf("In JSON, data from peers or stores that still use %q the old way is read as %s.", spelling, m.name),
				remedy: "Choose a name that was never used.",
			}
			break
		}
	}
	return number, name
}

func history(holder *member) string {
	switch {
	case holder == nil:
		return "was reserved"
	case holder.retired:
		return "is retired from `" + holder.text.Shown + "`"
	}
	return "belonged to " + holder.name
}

// removal judges an element that is gone, and returns what the source says of
// it now. names are those of its names that can be reserved.
func (b *ledger) removal(rule Rule, m *member, names []string, numberTaken bool) (aspect, Spelling) {
	numberReserved := b.is.Numbers.Contains(m.number)
	open := slices.DeleteFunc(slices.Clone(names), b.is.HasName)
	namesReserved := len(open) == 0 && (len(names) > 0 || numberReserved)
	a := aspect{rule: rule, title: "was removed", impact: unknownToReader(OldToNew).and(Hurts(Latent, RiskyIf(!numberReserved), RiskyIf(!namesReserved)))}

	var have, want shape.Reserved
	if numberReserved {
		have.Numbers = shape.Ranges{{Low: m.number, High: m.number}}
	} else if !numberTaken {
		want.Numbers = shape.Ranges{{Low: m.number, High: m.number}}
	}
	have.Names, want.Names = slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !b.is.HasName(n) }), open
	switch {
	case numberReserved && namesReserved:
		a.title, a.effect = "was removed and reserved", "A strict JSON reader refuses it from an old writer."
	case numberReserved:
		a.title, a.effect = "was removed without reserving its name", "Old peers may still send it, and nothing in the source stops its name from being given another meaning in JSON."
	default:
		a.title, a.effect = "was removed without reserving its number", "Old peers may still send it, and nothing in the source stops its number from being given another meaning."
	}
	if lines := spellReserved(want, b.editions); lines != "" {
		a.remedy = "Add `" + lines + "`"
	}
	if numberTaken {
		a.title, a.remedy = "was removed, and its number is in use again", join(fmt.Sprintf("Free number %d and reserve it.", m.number), a.remedy)
	}
	return a, Verbatim(spellReserved(have, false))
}

// spellReserved returns declarations that can be pasted into the source.
func spellReserved(r shape.Reserved, editions bool) string {
	var lines []string
	if len(r.Numbers) > 0 {
		lines = append(lines, "reserved "+r.Numbers.String()+";")
	}
	if names := slices.Clone(r.Names); len(names) > 0 {
		for i := range names {
			if !editions {
				names[i] = strconv.Quote(names[i])
			}
		}
		lines = append(lines, "reserved "+strings.Join(names, ", ")+";")
	}
	return strings.Join(lines, " ")
}

// reservations judges the reservations that no other finding accounts for.
// left holds what elements gave up in this change, and taken what they hold now.
func (b *ledger) reservations(template Finding, left, taken shape.Reserved) []*Finding {
	var findings []*Finding
	if dropped := subtract(subtract(b.was, b.is), taken); !dropped.Equal(shape.Reserved{}) {
		f := template
		f.Before = Verbatim(spellReserved(dropped, false))
		f.describe(aspect{
			rule: ReservationDropped, impact: Hurts(Latent, RiskyIf(len(dropped.Numbers) > 0), RiskyIf(len(dropped.Names) > 0)),
			title:  "dropped `" + f.Before.Shown + "`",
			effect: "Nothing in the source now stops a later change from giving them a new meaning, while old data may still use them.",
			remedy: "Put back `" + spellReserved(dropped, b.editions) + "`",
		})
		findings = append(findings, &f)
	}
	if added := subtract(subtract(b.is, b.was), left); !added.Equal(shape.Reserved{}) {
		f := template
		f.After = Verbatim(spellReserved(added, false))
		f.describe(aspect{rule: ReservationAdded, title: "gained `" + f.After.Shown + "`"})
		findings = append(findings, &f)
	}
	return findings
}

func subtract(r, other shape.Reserved) shape.Reserved {
	return shape.Reserved{Numbers: r.Numbers.Minus(other.Numbers), Names: slices.DeleteFunc(slices.Clone(r.Names), other.HasName)}
}

// holdings returns the numbers and names in use, in the form of a reservation.
func holdings[T any](elements []T, of func(*T) (int32, []string)) shape.Reserved {
	var numbers []shape.Range
	var names []string
	for i := range elements {
		number, own := of(&elements[i])
		numbers, names = append(numbers, shape.Range{Low: number, High: number}), append(names, own...)
	}
	return shape.NewReserved(numbers, names)
}

func fieldHoldings(m *shape.Message) shape.Reserved {
	return holdings(m.Fields, func(f *shape.Field) (int32, []string) { return f.Number, f.Spellings() })
}

func valueHoldings(e *shape.Enum) shape.Reserved {
	return holdings(e.Values, func(v *shape.Value) (int32, []string) { return v.Number, v.Spellings() })
}
