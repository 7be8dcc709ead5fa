package oracle_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// repair edits the new schema of a trial as the words of a remedy say. It reads the
// text that a user reads, and takes from a finding only the type that it is in.
type repair struct {
	author
	trial     *trial
	findings  []*compat.Finding
	encodings compat.Encodings
	followed  []*compat.Finding
	// isBlocked is set if a field is to keep a type that the change has made unfit for it,
	// or if that type's name or the message's has gone to another.
	isBlocked bool
}

// instruction is a sentence of a remedy, and the edit that it asks for.
type instruction struct {
	pattern string
	apply   func(r *repair, f *compat.Finding, words []string)
}

// instructions are in the order in which they are followed. Where a remedy asks whether
// a member is a retired one, the answer is no.
func instructions() []instruction {
	return []instruction{
		{`If it is the retired one, .*? If it is not:`, func(*repair, *compat.Finding, []string) {}},
		{`Move (\S+) off number (-?\d+)\.`, (*repair).moveOff},
		{"Take (\\S+) out of `reserved`\\.", (*repair).unreserve},
		{`Give (\S+) number (-?\d+) again\.`, (*repair).renumber},
		{`Give (\S+) number (\d+), which has never been used\.`, (*repair).renumberAnew},
		{`Keep (\S+) as [^:]+ add (a|an optional) field [^:]+: number (\d+) [^.]+\.`, (*repair).splitField},
		{`Take (\d+) out of the extension ranges of \S+, and reserve it there\.`, (*repair).reserveExtension},
		{"(?:Add|add|Put back) `(reserved [^`]+)`", (*repair).reserve},
		{"key with `\\[json_name = \"([^\"]+)\"\\]`", (*repair).setJSONName},
		{"Declare `(\\S+) = (-?\\d+);` first\\.", (*repair).declareFirst},
		{`Keep the same value first, since that is the default\.`, (*repair).keepFirst},
		{`Make it optional, and check for it in code\.`, (*repair).makeOptional},
		{`Give (\S+) a JSON key of its own\.`, (*repair).giveOwnKey},
		{`Keep its JSON key too\.`, (*repair).restoreKey},
		{`Choose a name that was never used\.`, (*repair).renameAnew},
	}
}

// follow applies a finding's remedy, and returns what is left of its text.
func (r *repair) follow(f *compat.Finding, encodings compat.Encodings) string {
	if slices.Contains(r.followed, f) {
		return ""
	}
	r.followed = append(r.followed, f)
	rest := f.Advice.Remedy(encodings)
	for _, i := range instructions() {
		sentence := regexp.MustCompile(i.pattern)
		for _, match := range sentence.FindAllStringSubmatch(rest, -1) {
			r.trial.seen["followed: "+i.pattern]++
			i.apply(r, f, match[1:])
		}
		rest = sentence.ReplaceAllString(rest, "")
	}
	return rest
}

func parseNumber(text string) int32 { return int32(must(strconv.ParseInt(text, 10, 32))) }

// ownerOf returns the name of the new type which a finding is in.
func ownerOf(f *compat.Finding) shape.Name {
	if f.Site.NewEnum != nil {
		return f.Site.NewEnum.Name
	}
	return f.Site.NewMessage.Name
}

// typeNamed returns the declaration and the members of a type, or nil.
func (s *schema) typeNamed(name shape.Name) (d *declaration, members []*member) {
	for _, m := range s.messages {
		if s.fullName(&m.declaration) == string(name) {
			for i := range m.fields {
				members = append(members, &m.fields[i].member)
			}
			return &m.declaration, members
		}
	}
	for _, e := range s.enums {
		if s.fullName(&e.declaration) == string(name) {
			for i := range e.values {
				members = append(members, &e.values[i].member)
			}
			return &e.declaration, members
		}
	}
	return nil, nil
}

// memberNamed takes an extension by its full name in brackets.
func (r *repair) memberNamed(f *compat.Finding, name string) *member {
	name = shape.Name(strings.Trim(name, "[]")).Short()
	_, members := r.trial.new.typeNamed(ownerOf(f))
	id := members[slices.IndexFunc(members, func(m *member) bool { return m.name == name })].id
	_, members = r.typeNamed(ownerOf(f))
	return members[slices.IndexFunc(members, func(m *member) bool { return m.id == id })]
}

func (r *repair) owner(f *compat.Finding) *declaration {
	d, _ := r.typeNamed(ownerOf(f))
	return d
}

// moveOff looks up where the member should go in its own finding.
func (r *repair) moveOff(f *compat.Finding, words []string) {
	name := shape.Name(strings.Trim(words[0], "[]")).Short()
	for _, other := range r.findings {
		hasMember := other.Site.NewValue != nil || other.Site.NewField != nil && other.Site.NewEnum == nil
		if hasMember && ownerOf(other) == ownerOf(f) && other.Subject.Short() == name {
			r.follow(other, compat.Encodings{compat.Binary})
		}
	}
}

func (r *repair) unreserve(f *compat.Finding, words []string) {
	d := r.owner(f)
	d.reservations = slices.DeleteFunc(d.reservations, func(reserved reservation) bool {
		return cmp.Or(reserved.name, fmt.Sprint(reserved.number)) == words[0]
	})
}

func (r *repair) renumber(f *compat.Finding, words []string) {
	r.memberNamed(f, words[0]).number = parseNumber(words[1])
}

func (r *repair) renumberAnew(f *compat.Finding, words []string) {
	r.requireUnused(f, parseNumber(words[1]))
	r.renumber(f, words)
}

// requireUnused looks at every version of the type that has gone by its name.
func (r *repair) requireUnused(f *compat.Finding, number int32) {
	for i, version := range r.trial.versions() {
		d, members := version.typeNamed(ownerOf(f))
		isUsed := slices.ContainsFunc(members, func(m *member) bool { return m.number == number })
		if isUsed && d.id == r.owner(f).id && d.returns == r.owner(f).returns {
			r.trial.Errorf("%s offers number %d, which version %d has used", f.Subject, number, i)
		}
	}
}

// splitField gives a field its old name and type, and declares the new type beside it.
func (r *repair) splitField(f *compat.Finding, words []string) {
	number := parseNumber(words[2])
	r.requireUnused(f, number)
	oldOwner, _ := r.trial.old.typeNamed(f.Site.OldMessage.Name)
	oldFields := r.trial.old.message(oldOwner.id).fields
	old := oldFields[slices.IndexFunc(oldFields, func(old field) bool { return old.number == f.Site.OldField.Number })]
	r.putBack(old.typ)

	m := r.message(r.owner(f).id)
	kept := r.fieldNamed(f, f.Site.NewField.Name)
	added := *kept
	added.member = member{id: r.newIdentity(), name: r.newName("fresh"), number: number}
	added.delimited = false
	added.oneof = ""
	if words[1] == "an optional" {
		added.label = optional
	}
	old.id = kept.id
	old.number = kept.number
	old.oneof = kept.oneof
	old.jsonName = kept.jsonName
	old.extension = kept.extension
	*kept = old
	m.fields = append(m.fields, added)
	e := r.enum(old.typ.id)
	noLongerSuitsMap := e != nil && old.label == mapped && e.values[0].number != 0
	namesake, _ := r.typeNamed(f.Site.OldField.Type.Name)
	wasRenamedToo := namesake == nil && old.typ.id != 0 && r.trial.lastEdits > 1
	hasLostItsName := namesake != nil && namesake.id != old.typ.id || wasRenamedToo
	isAnotherMessage := m.lineage != oldOwner.id
	r.isBlocked = noLongerSuitsMap || hasLostItsName || isAnotherMessage
	r.conform()
}

// putBack declares again an old type that the change has deleted, with all that it needs.
func (r *repair) putBack(t typeRef) {
	if e := r.trial.old.enum(t.id); e != nil && r.enum(t.id) == nil {
		r.enums = append(r.enums, e.clone())
		r.putBack(typeRef{id: e.parent})
	}
	if m := r.trial.old.message(t.id); m != nil && r.message(t.id) == nil {
		r.messages = append(r.messages, m.clone())
		r.putBack(typeRef{id: m.parent})
		for _, f := range m.fields {
			r.putBack(f.typ)
		}
	}
}

func (r *repair) declareFirst(f *compat.Finding, words []string) {
	e := r.enum(r.owner(f).id)
	first := value{member: member{id: r.newIdentity(), name: words[0]}}
	if i := slices.IndexFunc(e.values, func(v value) bool { return v.name == words[0] }); i >= 0 {
		first = e.values[i]
		e.values = slices.Delete(e.values, i, i+1)
	}
	first.number = parseNumber(words[1])
	e.values = slices.Insert(e.values, 0, first)
}

func (r *repair) keepFirst(f *compat.Finding, _ []string) {
	e := r.enum(r.owner(f).id)
	for _, version := range slices.Backward(r.trial.versions()[:len(r.trial.versions())-1]) {
		if was := version.enum(e.lineage); was != nil {
			isFirst := func(v value) bool { return v.id == was.values[0].id }
			if i := slices.IndexFunc(e.values, isFirst); i > 0 {
				e.values[0], e.values[i] = e.values[i], e.values[0]
			}
			return
		}
	}
}

func (r *repair) makeOptional(f *compat.Finding, _ []string) {
	r.fieldNamed(f, f.Site.NewField.Name).label = optional
}

func (r *repair) fieldNamed(f *compat.Finding, name string) *field {
	id := r.memberNamed(f, name).id
	fields := r.message(r.owner(f).id).fields
	return &fields[slices.IndexFunc(fields, func(f field) bool { return f.id == id })]
}

func (r *repair) reserveExtension(f *compat.Finding, words []string) {
	r.reserve(f, []string{"reserved " + words[0] + ";"})
}

var reservedItem = regexp.MustCompile(`(-?\d+)(?: to (-?\d+))?|"?(\w+)"?`)

func (r *repair) reserve(f *compat.Finding, words []string) {
	d := r.owner(f)
	for _, item := range reservedItem.FindAllStringSubmatch(words[0], -1) {
		low, high, name := item[1], cmp.Or(item[2], item[1]), item[3]
		if name != "" && name != "reserved" {
			if isQuoted := item[0] != name; isQuoted == r.syntax.isEdition() {
				r.trial.Errorf("%s does not compile in %s", words[0], r.syntax)
			}
			d.reservations = append(d.reservations, reservation{name: name})
		}
		if name == "" {
			for number := parseNumber(low); number <= parseNumber(high); number++ {
				d.reservations = append(d.reservations, reservation{number: number})
			}
		}
	}
}

func (r *repair) setJSONName(f *compat.Finding, words []string) {
	r.memberNamed(f, f.Site.NewField.Name).jsonName = words[0]
}

func (r *repair) restoreKey(f *compat.Finding, _ []string) {
	r.memberNamed(f, f.Site.NewField.Name).jsonName = f.Site.OldField.JSONName
}

func (r *repair) giveOwnKey(f *compat.Finding, words []string) {
	r.memberNamed(f, words[0]).jsonName = r.newName("fresh")
}

func (r *repair) renameAnew(f *compat.Finding, _ []string) {
	m := r.memberNamed(f, f.Subject.Short())
	m.name = r.newName(either(f.Site.NewEnum != nil, "FRESH", "fresh"))
	m.jsonName = ""
}
