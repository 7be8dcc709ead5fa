package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// field gives one finding for all that changed about a field, or nil.
func (j *judge) field(p *pair, m fieldMatch, book *ledger, regrouped bool) *Finding {
	f := &Finding{Site: Site{Use: Use{p.oldMessage, p.newMessage, m.old, m.new}}}
	var aspects []aspect
	switch {
	case m.old == nil:
		aspects = append(addedField(m.new, book), strayExtension(m.new, j.oldExtendees, NewToOld))
	case m.new == nil:
		aspects, f.After = removedField(p, m.old, book)
		aspects = append(aspects, strayExtension(m.old, j.newExtendees, OldToNew))
	case m.byKeyAlone:
		aspects = j.replacedField(p, m, book)
	default:
		if aspects = j.changedField(m.old, m.new, book, regrouped); m.old.Name != m.new.Name {
			aspects = j.unrelated.renameAsReuse(aspects, p.newName, fieldMember(m.old), fieldMember(m.new), book)
		}
	}
	if !f.describe(aspects...) {
		return nil
	}
	subject := m.new
	if m.new == nil {
		subject, f.Pos = m.old, p.newMessage.Pos
		if m.old.IsExtension() || f.Pos.File == "" {
			f.Pos = m.old.Pos
		}
	} else {
		f.After, f.Pos = SpellField(m.new), m.new.Pos
	}
	if m.old != nil {
		f.Before = SpellField(m.old)
	}
	f.Subject, f.Package = subject.FullName(p.newMessage.Name), subject.Home(p.newMessage.Package)
	return f
}

func addedField(f *shape.Field, book *ledger) []aspect {
	added := aspect{rule: FieldAdded, title: "was added", impact: unknownToReader(NewToOld)}
	if book.comesBack(fieldMember(f)) {
		added.title = "is back unchanged"
	}
	number, name := book.reuse(fieldMember(f), nil)
	switch {
	case f.Cardinality == shape.Required:
		added.title += " as required"
		added.impact = added.impact.and(Hurts(OldToNew, Breaking, Breaking))
		added.effect, added.remedy = "A new reader refuses every message from an old writer.", "Make it optional, and check for it in code."
	case number.rule == "" && name.rule == "":
		added.effect = "A strict JSON reader on the old side refuses it."
	default:
		added.title = ""
	}
	return []aspect{number, name, added}
}

func removedField(p *pair, f *shape.Field, book *ledger) ([]aspect, Spelling) {
	var names []string // An extension's name cannot be reserved.
	if !f.IsExtension() {
		names = []string{f.Name}
	}
	removed, after := book.removal(FieldRemoved, fieldMember(f), names, p.newMessage.Field(f.Number) != nil)
	if f.IsExtension() && removed.remedy != "" {
		removed.remedy = fmt.Sprintf("Take %d out of the extension ranges of %s, and reserve it there.", f.Number, p.newMessage.Name)
	}
	if f.Cardinality == shape.Required {
		removed.title, removed.impact = "was required, and was removed", removed.impact.and(Hurts(NewToOld, Breaking, Breaking))
		removed.effect, removed.remedy = "An old reader refuses every message from a new writer.", "Keep the field, and keep setting it."
	}
	return []aspect{removed}, after
}

// strayExtension judges an extension that the reader's message lacks, where the
// reader has one of that name on another message. To a JSON parser such a key
// is wrong rather than unknown, so it does not skip it.
func strayExtension(f *shape.Field, readerExtendees func() map[string]shape.Name, d Direction) aspect {
	if !f.IsExtension() || readerExtendees()[f.Name] == "" {
		return aspect{}
	}
	return aspect{
		rule: [...]Rule{OldToNew: FieldRemoved, NewToOld: FieldAdded}[d], impact: Hurts(d, Safe, Risky),
		effect: fmt.Sprintf("On the other side %s extends %s, so even a lenient JSON reader refuses it here.", f.Name, readerExtendees()[f.Name]),
		remedy: "Give each message's extension a name of its own.",
	}
}

// replacedField judges two fields that only their JSON key connects.
func (j *judge) replacedField(p *pair, m fieldMatch, book *ledger) []aspect {
	removed, _ := removedField(p, m.old, book)
	replaced := aspect{
		rule: FieldReplaced, title: "takes over the JSON key of " + m.old.Name + ", which is gone",
		effect: "In JSON the two are one field; in binary they are two, and no value passes between them.",
		remedy: fmt.Sprintf("If they are one field, give %s number %d. If not, give it another JSON key and reserve the old field.", m.new.Name, m.old.Number),
	}
	for _, a := range slices.Concat(removed, addedField(m.new, book)) {
		replaced.impact[Binary] = replaced.impact.and(a.impact)[Binary]
	}
	aspects := []aspect{replaced}
	moved := *m.new
	moved.Number = m.old.Number
	for _, a := range j.changedField(m.old, &moved, book, false) {
		a.impact[Binary], a.link.binary, a.link.remedy = [directionCount]Verdict{}, false, ""
		if a.rule != "" && (a.impact.On(JSON) != Safe || a.link.json) {
			aspects = append(aspects, aspect{rule: FieldReplaced, impact: a.impact, effect: a.effect, link: a.link})
		}
	}
	return aspects
}

func (j *judge) changedField(was, is *shape.Field, book *ledger, regrouped bool) []aspect {
	if was.SameShape(is) {
		return nil
	}
	was, is = inferKind(was, is), inferKind(is, was)
	retyped, renamed := j.fieldType(was, is, book), fieldName(was, is)
	if retyped.remedy != "" {
		renamed.remedy = "" // The old field is to stay, and its key with it.
	}
	aspects := []aspect{renumbering(was, is), retyped, renamed, j.fieldDefault(was, is)}
	// Presence goes without saying where it comes with a oneof or with a message type.
	a := presence(was, is)
	outweighed := retyped.impact.On(JSON) == Breaking || retyped.impact.On(Binary) == Breaking && retyped.impact.and(a.impact) == retyped.impact
	implied := regrouped || (was.Type.Kind == shape.MessageKind) != (is.Type.Kind == shape.MessageKind) && outweighed
	if a.rule != FieldPresenceChanged || !implied {
		aspects = append(aspects, a)
	}
	if retyped.rule == "" || was.Delimited != is.Delimited && retyped.impact.On(Binary) != Breaking {
		aspects = append(aspects, fieldEncoding(was, is))
	}
	if was.HoldsText() && is.HoldsText() && was.UncheckedUTF8 != is.UncheckedUTF8 {
		aspects = append(aspects, utf8Checking(was.UncheckedUTF8))
	}
	if was.Number != is.Number || was.Name != is.Name || was.JSONName != is.JSONName {
		number, name := book.reuse(fieldMember(is), fieldMember(was))
		aspects = append(aspects, number, name)
	}
	return aspects
}

// inferKind reads a field of external type in the light of the other side,
// where that knows the same type in full.
func inferKind(f, other *shape.Field) *shape.Field {
	if f.Type.Kind != shape.ExternalKind || f.Type.Name != other.Type.Name || other.Type.Kind == shape.ExternalKind {
		return f
	}
	known := *f
	known.Type, known.Default = other.Type, other.Default
	known.Normalize()
	return &known
}

func renumbering(was, is *shape.Field) aspect {
	if was.Number == is.Number {
		return aspect{}
	}
	return aspect{
		rule: FieldRenumbered, impact: hurtsBothWays(Breaking, Safe),
		title:  fmt.Sprintf("was renumbered from %d to %d", was.Number, is.Number),
		effect: "In binary each side looks for it under its own number, so the value is lost.",
		remedy: fmt.Sprintf("Give %s number %d again.", is.Name, was.Number),
	}
}

// fieldName judges JSON keys. Writers emit the JSON name, or on request the
// field's name; readers accept both.
func fieldName(was, is *shape.Field) aspect {
	if was.Name == is.Name && was.JSONName == is.JSONName {
		return aspect{}
	}
	read := func(w, r *shape.Field) Verdict {
		return max(breakingIf(!slices.Contains(r.Spellings(), w.JSONName)), RiskyIf(!slices.Contains(r.Spellings(), w.Name)))
	}
	a := aspect{
		rule: FieldRenamed, title: "was renamed from " + was.Name,
		impact: Hurts(OldToNew, Safe, read(was, is)).and(Hurts(NewToOld, Safe, read(is, was))),
	}
	if was.Name == is.Name {
		a.rule, a.title = FieldJSONNameChanged, fmt.Sprintf("changed its JSON key from %q to %q", was.JSONName, is.JSONName)
	}
	switch a.impact.On(JSON) {
	case Breaking:
		a.effect = fmt.Sprintf("In JSON the old side writes the key %q and the new side %q, so the value is lost.", was.JSONName, is.JSONName)
		a.remedy = fmt.Sprintf("Keep the old key with `[json_name = %q]`", was.JSONName)
		if was.IsExtension() || is.IsExtension() {
			a.remedy = "Keep the old name: the JSON key of an extension is its full name."
		} else if was.Name != is.Name {
			a.remedy = fmt.Sprintf("Keep the name %s. Or keep its key with `[json_name = %q]`, which is risky only for writers that emit field names.", was.Name, was.JSONName)
		}
	case Risky:
		a.effect = "The usual JSON key holds, but the value is lost if a writer is set to emit field names (UseProtoNames, preserving_proto_field_name)."
		a.remedy = fmt.Sprintf("Keep the name %s, or make sure that no JSON writer emits field names.", was.Name)
	case Safe:
	}
	return a
}

func presence(was, is *shape.Field) aspect {
	wasRequired, isRequired := was.Cardinality == shape.Required, is.Cardinality == shape.Required
	switch {
	case isRequired && !wasRequired:
		return aspect{
			rule: FieldRequiredChanged, impact: Hurts(OldToNew, Breaking, Breaking), title: "became required",
			effect: "A new reader refuses a message from an old writer that leaves it out.", remedy: "Leave it optional, and check for it in code.",
		}
	case wasRequired && !isRequired:
		return aspect{
			rule: FieldRequiredChanged, impact: Hurts(NewToOld, Breaking, Breaking), title: "is no longer required",
			effect: "An old reader refuses a message from a new writer that leaves it out.", remedy: "Keep it required.",
		}
	case was.Cardinality == shape.Implicit && is.Cardinality == shape.Optional:
		return aspect{
			rule: FieldPresenceChanged, impact: Hurts(OldToNew, Risky, Risky), title: "gained explicit presence",
			effect: "An old writer leaves out a zero value, which a new reader takes for not set.",
			remedy: "Have new readers treat not set as zero until no old writer is left.",
		}
	case was.Cardinality == shape.Optional && is.Cardinality == shape.Implicit:
		return aspect{
			rule: FieldPresenceChanged, impact: Hurts(NewToOld, Risky, Risky), title: "lost explicit presence",
			effect: "A new writer leaves out a zero value, which an old reader takes for not set.",
			remedy: "Keep it optional, or make sure that old readers treat not set as zero.",
		}
	}
	return aspect{}
}

// fieldDefault leaves to sharedDefaults a move that several fields of one enum
// make together.
func (j *judge) fieldDefault(was, is *shape.Field) aspect {
	hasDefault := func(f *shape.Field) bool { return f.Cardinality.Singular() && f.Type.Kind != shape.MessageKind }
	if !hasDefault(was) || !hasDefault(is) || numericDefault(was) == numericDefault(is) {
		return aspect{}
	}
	if p := j.pairOf(was.Type, is.Type); p != nil && (p.values.same(was.DefaultNumber(), is.DefaultNumber()) || p.sharesDefaultMove(was, is)) {
		return aspect{}
	}
	return defaultChange(spellDefault(j.old, was), spellDefault(j.new, is), Use{OldField: was, NewField: is})
}

// numericDefault spells true as the number that stands for it in binary.
func numericDefault(f *shape.Field) string {
	if f.Type.Kind == shape.Bool && f.Default != "" {
		return "1"
	}
	return f.Default
}

// alwaysSent reports whether no peer can meet the field's default.
func (u Use) alwaysSent() bool {
	return u.OldField.Cardinality == shape.Required && u.NewField.Cardinality == shape.Required
}

func defaultChange(was, is string, use Use) aspect {
	a := aspect{rule: FieldDefaultChanged, title: fmt.Sprintf("changed its default from %s to %s", was, is)}
	if !use.alwaysSent() {
		a.impact, a.effect = hurtsBothWays(Breaking, Breaking), "An unset field is not sent, so each side reads it as its own default."
		a.remedy = fmt.Sprintf("Keep the old default with `[default = %s]`", was)
	}
	return a
}

func spellDefault(c *shape.Contract, f *shape.Field) string {
	if e := c.Enum(f.Type.Name); e != nil && e.Value(f.DefaultNumber()) != nil {
		return e.Value(f.DefaultNumber()).Name
	}
	return f.DefaultText()
}

func fieldEncoding(was, is *shape.Field) aspect {
	switch {
	case was.Delimited != is.Delimited:
		a := aspect{
			rule: FieldEncodingChanged, impact: hurtsBothWays(Breaking, Safe), title: "became delimited, like a group",
			effect: "In binary a group and a length-prefixed message have different wire types, so the value is dropped.",
			remedy: "Set `[features.message_encoding = LENGTH_PREFIXED]` on the field, or keep it a plain message.",
		}
		if was.Delimited {
			a.title, a.remedy = "is no longer delimited like a group", "Set `[features.message_encoding = DELIMITED]` on the field, or keep it a group."
		}
		return a
	case is.Packed && !was.Packed:
		return aspect{rule: FieldEncodingChanged, title: "is now packed"}
	case was.Packed && !is.Packed:
		return aspect{rule: FieldEncodingChanged, title: "is no longer packed"}
	}
	return aspect{}
}

func utf8Checking(starts bool) aspect {
	if starts {
		return aspect{
			rule: FieldUTF8Changed, impact: Hurts(OldToNew, Risky, Safe), title: "now checks UTF-8",
			effect: "A new binary reader refuses the whole message if an old writer sends text that is not UTF-8.",
			remedy: "Make sure that old writers and stored data hold only UTF-8, or set `[features.utf8_validation = NONE]`",
		}
	}
	return aspect{
		rule: FieldUTF8Changed, impact: Hurts(NewToOld, Risky, Safe), title: "no longer checks UTF-8",
		effect: "An old binary reader refuses the whole message if a new writer sends text that is not UTF-8.",
		remedy: "Make sure that new writers send only UTF-8, or set `[features.utf8_validation = VERIFY]`",
	}
}
