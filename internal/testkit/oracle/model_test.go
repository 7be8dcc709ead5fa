package oracle_test

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// identity stays with an element however it is changed. It is how the judge
// knows what both sides know, without the engine's matching.
type identity int

type syntax string

const (
	proto2      syntax = "proto2"
	proto3      syntax = "proto3"
	edition2023 syntax = "2023"
	edition2024 syntax = "2024"
	edition2026 syntax = "2026"
)

var syntaxes = []syntax{proto2, proto3, edition2023, edition2024, edition2026}

func (s syntax) isEdition() bool { return s != proto2 && s != proto3 }

// schema is one .proto file, held as behaviour and not as spelling.
type schema struct {
	syntax syntax
	pkg    string
	// fileWide changes only how an edition's text is spelled.
	fileWide features
	messages []*message
	enums    []*enum
	rpcs     []rpc
	// retiredRPCs, like the retired members of a type, may come back.
	retiredRPCs []rpc
	// serial is the last identity given out. It also makes names unique.
	serial identity
}

// features are false where an edition's default holds.
type features struct{ implicit, closed, expanded, unchecked, delimited bool }

// declaration is what messages and enums have in common.
type declaration struct {
	id identity
	// lineage is the id of the type that this is a copy of, or else its own.
	lineage identity
	parent  identity
	name    string
	// lastNumber is the highest that a member has ever had.
	lastNumber   int32
	reservations []reservation
}

// reservation holds a name or, without one, a number.
type reservation struct {
	name   string
	number int32
	// fresh is set if this change made it. To reuse it in the same change would
	// look like a rename or a renumbering.
	fresh bool
}

// member is what fields and enum values have in common.
type member struct {
	id     identity
	name   string
	number int32
	// jsonName is empty unless the source sets it.
	jsonName string
	// pinned is set once a change has touched the name or number. With both
	// changed, nothing in the two files would say that it is the same member.
	pinned bool
}

const firstExtension = 100

type message struct {
	declaration
	fields, retired []field
	// lastExtension ends the extension range. It is zero if there is none.
	lastExtension int32
}

type label uint8

const (
	implicit label = iota
	optional
	required
	repeated
	mapped
)

type field struct {
	member
	label label
	typ   typeRef
	key   protoreflect.Kind
	oneof string
	// preset chooses the default: a literal from 1 up, or an enum value's identity.
	preset                                    int
	extension, expanded, unchecked, delimited bool
}

// typeRef is a scalar, a type of the schema, or a well-known type.
type typeRef struct {
	kind      protoreflect.Kind
	id        identity
	wellKnown string
}

type enum struct {
	declaration
	closed          bool
	values, retired []value
}

type value struct {
	member
	aliases []string
}

type rpc struct {
	service, name                string
	request, response            typeRef
	clientStreams, serverStreams bool
	idempotency                  int32
}

func (s *schema) clone() *schema {
	c := *s
	c.rpcs, c.retiredRPCs, c.messages, c.enums = slices.Clone(s.rpcs), slices.Clone(s.retiredRPCs), nil, nil
	for _, m := range s.messages {
		c.messages = append(c.messages, m.clone())
	}
	for _, e := range s.enums {
		c.enums = append(c.enums, e.clone())
	}
	return &c
}

func (m *message) clone() *message {
	c := *m
	c.fields, c.retired, c.reservations = slices.Clone(m.fields), slices.Clone(m.retired), slices.Clone(m.reservations)
	return &c
}

func (e *enum) clone() *enum {
	c := *e
	c.values, c.retired, c.reservations = slices.Clone(e.values), slices.Clone(e.retired), slices.Clone(e.reservations)
	for i := range c.values {
		c.values[i].aliases = slices.Clone(c.values[i].aliases)
	}
	return &c
}

func (s *schema) message(id identity) *message {
	if i := slices.IndexFunc(s.messages, func(m *message) bool { return m.id == id }); i >= 0 {
		return s.messages[i]
	}
	return nil
}

func (s *schema) enum(id identity) *enum {
	if i := slices.IndexFunc(s.enums, func(e *enum) bool { return e.id == id }); i >= 0 {
		return s.enums[i]
	}
	return nil
}

func (s *schema) fullName(d *declaration) string {
	if d.parent == 0 {
		return s.pkg + "." + d.name
	}
	return s.fullName(&s.message(d.parent).declaration) + "." + d.name
}

// typeName returns a scalar's keyword, or a full name with its leading dot.
func (s *schema) typeName(t typeRef) string {
	switch {
	case t.wellKnown != "":
		return ".google.protobuf." + t.wellKnown
	case t.kind == protoreflect.MessageKind:
		return "." + s.fullName(&s.message(t.id).declaration)
	case t.kind == protoreflect.EnumKind:
		return "." + s.fullName(&s.enum(t.id).declaration)
	}
	return t.kind.String()
}

// eachType visits every reference to a type.
func (s *schema) eachType(visit func(*typeRef)) {
	for _, m := range s.messages {
		for i := range m.fields {
			visit(&m.fields[i].typ)
		}
	}
	for i := range s.rpcs {
		visit(&s.rpcs[i].request)
		visit(&s.rpcs[i].response)
	}
}

// isGroup reports whether proto2's group syntax can spell f.
func (s *schema) isGroup(owner *message, f *field) bool {
	body := s.message(f.typ.id)
	return f.delimited && !f.extension && body != nil && body.parent == owner.id && strings.ToLower(body.name) == f.name
}

func (f *field) holdsText() bool {
	return f.typ.kind == protoreflect.StringKind || f.label == mapped && f.key == protoreflect.StringKind
}

func (f *field) packable() bool {
	kind := f.typ.kind
	return f.label == repeated && kind != protoreflect.StringKind && kind != protoreflect.BytesKind && kind != protoreflect.MessageKind
}

func (f *field) jsonKey() string {
	if f.jsonName != "" {
		return f.jsonName
	}
	return camelCase(f.name)
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i := 1; i < len(words); i++ {
		if words[i] != "" {
			words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
		}
	}
	return strings.Join(words, "")
}

// defaultText returns a default without quotes, or "" if f has none.
func (s *schema) defaultText(f *field) string {
	switch e := s.enum(f.typ.id); {
	case f.preset == 0 || f.typ.kind == protoreflect.MessageKind || f.typ.wellKnown != "":
		return ""
	case e != nil:
		if i := slices.IndexFunc(e.values, func(v value) bool { return v.id == identity(f.preset) }); i >= 0 {
			return e.values[i].name
		}
		return ""
	case f.typ.kind == protoreflect.BoolKind:
		return []string{"true", "false"}[f.preset%2]
	}
	return []string{"0", "1", "7"}[f.preset%3]
}

// conform drops what the syntax cannot say, as the author of a change would
// have to. It reports whether the schema is then a legal one.
func (s *schema) conform() bool {
	legal := true
	s.eachType(func(t *typeRef) { legal = legal && (t.id == 0 || s.message(t.id) != nil || s.enum(t.id) != nil) })
	for _, e := range s.enums {
		legal = legal && s.conformEnum(e)
	}
	for _, m := range s.messages {
		legal = legal && (s.syntax != proto3 || m.lastExtension == 0)
		for i := 0; legal && i < len(m.fields); i++ {
			s.conformField(m, &m.fields[i])
		}
		m.gatherOneofs()
	}
	return legal && !slices.ContainsFunc(s.messages, func(m *message) bool { return s.requiresForever(m, 0) })
}

func (s *schema) conformEnum(e *enum) bool {
	e.closed = s.syntax == proto2 || e.closed && s.syntax != proto3
	for i := range e.values {
		if s.syntax != edition2026 {
			e.values[i].jsonName = ""
		}
	}
	zero := slices.IndexFunc(e.values, func(v value) bool { return v.number == 0 })
	if !e.closed && zero > 0 {
		e.values[0], e.values[zero] = e.values[zero], e.values[0]
	}
	return zero >= 0 || e.closed && len(e.values) > 0
}

func (s *schema) conformField(owner *message, f *field) {
	e, isMessage := s.enum(f.typ.id), f.typ.kind == protoreflect.MessageKind
	if f.label == mapped && (f.extension || e != nil && e.values[0].number != 0) {
		f.label = repeated
	}
	if f.extension {
		f.jsonName = ""
		// protocompile lets an extension inherit implicit presence, then refuses a closed enum for it.
		s.fileWide.implicit = s.fileWide.implicit && (e == nil || !e.closed)
	}
	if f.extension || f.label >= required {
		f.oneof = ""
	}
	if f.label == required && (f.extension || s.syntax == proto3) ||
		f.label == implicit && (f.extension || s.syntax == proto2 || isMessage || f.oneof != "" || e != nil && e.closed) {
		f.label = optional
	}
	if f.label != optional && f.label != required || s.syntax == proto3 || s.defaultText(f) == "" {
		f.preset = 0
	}
	f.expanded = f.expanded && f.packable()
	f.unchecked = f.holdsText() && (s.syntax == proto2 || f.unchecked && s.syntax != proto3)
	f.delimited = f.delimited && isMessage && f.label != mapped && (s.syntax.isEdition() || s.syntax == proto2 && s.isGroup(owner, f))
}

// gatherOneofs moves the members of each oneof up to its first.
func (m *message) gatherOneofs() {
	var gathered []field
	for i, f := range m.fields {
		together := func(other field) bool { return other.id == f.id || f.oneof != "" && other.oneof == f.oneof }
		if slices.IndexFunc(m.fields, together) == i {
			gathered = append(gathered, slices.DeleteFunc(slices.Clone(m.fields), func(other field) bool { return !together(other) })...)
		}
	}
	m.fields = gathered
}

// requiresForever finds a cycle of required fields, which no message can satisfy.
func (s *schema) requiresForever(m *message, depth int) bool {
	return m != nil && (depth > len(s.messages) || slices.ContainsFunc(m.fields, func(f field) bool {
		return f.label == required && s.requiresForever(s.message(f.typ.id), depth+1)
	}))
}

// settle makes the changes so far part of the past.
func (s *schema) settle() {
	age := func(d *declaration) {
		d.lineage = d.id
		for i := range d.reservations {
			d.reservations[i].fresh = false
		}
	}
	for _, m := range s.messages {
		age(&m.declaration)
		for i := range m.fields {
			m.fields[i].pinned = false
		}
	}
	for _, e := range s.enums {
		age(&e.declaration)
		for i := range e.values {
			e.values[i].pinned = false
		}
	}
}
