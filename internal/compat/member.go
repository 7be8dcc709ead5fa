package compat

import "github.com/wirefreeze/wirefreeze/internal/shape"

// member is what fields and enum values have in common.
type member struct {
	name      string
	number    int32
	spellings []string
	// declaration has every fact, so two members with equal ones are the same member unchanged.
	declaration Spelling
	// One of field and value is set.
	field *shape.Field
	value *shape.Value
	// retired and stale are as in shape.Memory.
	retired, stale bool
}

func fieldMember(f *shape.Field) *member {
	return &member{name: f.Name, number: f.Number, spellings: f.Spellings(), declaration: SpellField(f), field: f}
}

func valueMember(v *shape.Value) *member {
	return &member{name: v.Name, number: v.Number, spellings: v.Spellings(), declaration: SpellValue(v), value: v}
}

func (m *member) withNumber(number int32) *member {
	if m.field == nil {
		moved := *m.value
		moved.Number = number
		return valueMember(&moved)
	}
	moved := *m.field
	moved.Number = number
	return fieldMember(&moved)
}

func (m *member) isExtension() bool { return m.field != nil && m.field.IsExtension() }

// isTwinOf reports whether m is a retired claimant, unchanged.
func (m *member) isTwinOf(claimant *member) bool {
	if !claimant.retired || claimant.stale || claimant.declaration.Stable != m.declaration.Stable {
		return false
	}
	if m.field == nil {
		return true
	}
	// A declaration does not show whether a name is that of a message or an enum.
	was, is := claimant.field.Type.Kind, m.field.Type.Kind
	return was == is || was == shape.ExternalKind || is == shape.ExternalKind
}

// withName returns the member under another name, and the JSON key that goes with that.
func (m *member) withName(name string) *member {
	if name == m.name {
		return m
	}
	if m.field == nil {
		renamed := *m.value
		renamed.Name = name
		renamed.JSONName = name
		return valueMember(&renamed)
	}
	renamed := *m.field
	renamed.Name = name
	renamed.JSONName = shape.DefaultJSONName(name)
	return fieldMember(&renamed)
}

func (m *member) ruleFor(field, value Rule) Rule {
	if m.field == nil {
		return value
	}
	return field
}
