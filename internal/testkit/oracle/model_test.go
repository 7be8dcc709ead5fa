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
	// hasFreeStyle is set once a name may break the style that later editions enforce.
	hasFreeStyle bool
	messages     []*message
	enums        []*enum
	rpcs         []rpc
	// retiredRPCs, like the retired members of a type, may come back.
	retiredRPCs []rpc
	// retiredMessages and retiredEnums went with their last user, and come back with it.
	retiredMessages []*message
	retiredEnums    []*enum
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
	// returns counts how often it was deleted and came back.
	returns int
	// wasHeld is set if anything has referred to it since it was last declared.
	wasHeld bool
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
	// carries are the fields that this change has moved into this one's message.
	carries []identity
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
	c.rpcs = slices.Clone(s.rpcs)
	c.retiredRPCs = slices.Clone(s.retiredRPCs)
	c.retiredMessages = slices.Clone(s.retiredMessages)
	c.retiredEnums = slices.Clone(s.retiredEnums)
	c.messages = nil
	c.enums = nil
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
	c.fields = slices.Clone(m.fields)
	c.retired = slices.Clone(m.retired)
	c.reservations = slices.Clone(m.reservations)
	return &c
}

func (e *enum) clone() *enum {
	c := *e
	c.values = slices.Clone(e.values)
	c.retired = slices.Clone(e.retired)
	c.reservations = slices.Clone(e.reservations)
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

// isRoot reports whether no rpc and no other message refers to a type.
func (s *schema) isRoot(id identity) bool {
	refersToIt := func(f field) bool { return f.typ.id == id }
	holdsIt := func(m *message) bool { return m.id != id && slices.ContainsFunc(m.fields, refersToIt) }
	carriesIt := func(r rpc) bool { return r.request.id == id || r.response.id == id }
	return !slices.ContainsFunc(s.messages, holdsIt) && !slices.ContainsFunc(s.rpcs, carriesIt)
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
	lengthPrefixed := kind == protoreflect.StringKind || kind == protoreflect.BytesKind ||
		kind == protoreflect.MessageKind
	return f.label == repeated && !lengthPrefixed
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

// settle makes the changes so far part of the past.
func (s *schema) settle() {
	age := func(d *declaration) {
		d.lineage = d.id
		d.wasHeld = d.wasHeld || !s.isRoot(d.id)
		for i := range d.reservations {
			d.reservations[i].fresh = false
		}
	}
	for _, m := range s.messages {
		age(&m.declaration)
		for i := range m.fields {
			m.fields[i].pinned = false
			m.fields[i].carries = nil
		}
	}
	for _, e := range s.enums {
		age(&e.declaration)
		for i := range e.values {
			e.values[i].pinned = false
		}
	}
}

func (v value) names() []string { return append([]string{v.name}, v.aliases...) }
