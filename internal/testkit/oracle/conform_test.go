package oracle_test

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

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
	isImpossible := func(m *message) bool { return s.requiresForever(m, 0) }
	return legal && s.hasDistinctNames() && !slices.ContainsFunc(s.messages, isImpossible)
}

// hasDistinctNames looks at types, fields and values, which share the scope around
// them, and at JSON keys.
func (s *schema) hasDistinctNames() bool {
	var names []string
	for _, m := range s.messages {
		names = append(names, fmt.Sprint(m.parent, m.name))
		for _, f := range m.fields {
			names = append(names, fmt.Sprint(m.id, f.name))
			if !f.extension {
				names = append(names, fmt.Sprint(m.id, " key ", f.jsonKey()))
			}
		}
	}
	for _, e := range s.enums {
		names = append(names, fmt.Sprint(e.parent, e.name))
		for _, v := range e.values {
			for _, name := range v.names() {
				names = append(names, fmt.Sprint(e.parent, name))
			}
		}
	}
	slices.Sort(names)
	return len(slices.Compact(slices.Clone(names))) == len(names)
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
	e := s.enum(f.typ.id)
	isMessage := f.typ.kind == protoreflect.MessageKind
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
	cannotBeRequired := f.extension || s.syntax == proto3
	needsPresence := f.extension || s.syntax == proto2 || isMessage || f.oneof != "" || e != nil && e.closed
	if f.label == required && cannotBeRequired || f.label == implicit && needsPresence {
		f.label = optional
	}
	if f.label != optional && f.label != required || s.syntax == proto3 || s.defaultText(f) == "" {
		f.preset = 0
	}
	f.expanded = f.expanded && f.packable()
	f.unchecked = f.holdsText() && (s.syntax == proto2 || f.unchecked && s.syntax != proto3)
	canSayDelimited := s.syntax.isEdition() || s.syntax == proto2 && s.isGroup(owner, f)
	f.delimited = f.delimited && isMessage && f.label != mapped && canSayDelimited
}

// gatherOneofs moves the members of each oneof up to its first.
func (m *message) gatherOneofs() {
	var gathered []field
	for i, f := range m.fields {
		together := func(other field) bool { return other.id == f.id || f.oneof != "" && other.oneof == f.oneof }
		if slices.IndexFunc(m.fields, together) != i {
			continue
		}
		for _, other := range m.fields {
			if together(other) {
				gathered = append(gathered, other)
			}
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
