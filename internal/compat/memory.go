package compat

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Next returns the contract to freeze: the new shape, with the old memory, all
// that this change retires, and the given acceptances.
func (r *Result) Next(accepted []shape.Acceptance) *shape.Contract {
	m := r.matching
	next := *r.New
	next.Accepted = slices.Concat(r.Old.Accepted, accepted)
	next.Families = nextFamilies(r.Old, r.New)

	next.RetiredRPCs = map[shape.Name]*shape.RPC{}
	for _, rpcs := range []map[shape.Name]*shape.RPC{r.Old.RetiredRPCs, r.Old.RPCs} {
		for name, was := range rpcs {
			if r.New.RPCs[name] == nil {
				retired := *was
				retired.Request.Message = m.currentName(was.Request.Message)
				retired.Response.Message = m.currentName(was.Response.Message)
				next.RetiredRPCs[name] = &retired
			}
		}
	}

	next.Retired = m.candidates()
	maps.DeleteFunc(next.Retired, func(name shape.Name, memory *shape.Memory) bool {
		m.settle(name, memory)
		return len(memory.Fields)+len(memory.Values) == 0
	})
	return &next
}

// candidates returns, for each type, all that it may have to remember. Where
// two members had one number, the one listed first keeps it.
func (m *matching) candidates() map[shape.Name]*shape.Memory {
	memories := map[shape.Name]*shape.Memory{}
	remember := func(name, pkg shape.Name, message *shape.Message, enum *shape.Enum, earlier *shape.Memory) {
		if memories[name] == nil {
			memories[name] = &shape.Memory{}
		}
		memory := memories[name]
		if memory.Package == "" {
			memory.Package = pkg
		}
		if message != nil {
			for _, f := range message.Fields {
				memory.Fields = append(memory.Fields, shape.RetiredField{Field: f})
			}
		}
		if enum != nil {
			for _, v := range enum.Values {
				memory.Values = append(memory.Values, shape.RetiredValue{Value: v})
			}
		}
		if earlier != nil {
			memory.Fields = append(memory.Fields, earlier.Fields...)
			memory.Values = append(memory.Values, earlier.Values...)
		}
	}
	inherit := func(wanted relation) {
		for _, p := range m.pairs {
			_, origin := p.origins()
			isOwnType := origin == shape.Own && p.newName != "" // A map's entry has no name.
			if p.relation != wanted || wanted == retargeted && !isOwnType {
				continue
			}
			if p.oldMessage != nil {
				remember(p.newName, p.newMessage.Package, p.oldMessage, nil, m.old.Retired[p.oldName])
			} else {
				remember(p.newName, p.newEnum.Package, nil, p.oldEnum, m.old.Retired[p.oldName])
			}
		}
	}

	inherit(sameName)
	inherit(renamed)
	for _, name := range m.gone {
		// An import that is no longer reached has not been deleted.
		_, stillNamed := m.newGraph.byNameAlone[name]
		if pkg, origin, _ := describeType(m.old, name); origin == shape.Own && m.renamedTo[name] == nil && !stillNamed {
			remember(name, pkg, m.old.Message(name), m.old.Enum(name), nil)
		}
	}
	for name, memory := range m.old.Retired {
		if m.renamedTo[name] == nil {
			remember(name, memory.Package, nil, nil, memory)
		}
	}
	// A type that takes another's place on the wire may be given that one's old data.
	inherit(retargeted)
	for _, heir := range m.heirs {
		if pkg, origin, _ := describeType(m.new, heir.new); origin == shape.Own {
			remember(heir.new, pkg, nil, nil, m.old.Retired[heir.old])
		}
	}
	return memories
}

// settle keeps each candidate for as much of its number and names as no live
// member, and no candidate before it, has claimed.
func (m *matching) settle(name shape.Name, memory *shape.Memory) {
	byFields, byValues := m.new.LiveClaims(name)
	var fields []shape.RetiredField
	for _, f := range memory.Fields {
		f.Oneof = 0
		f.Type.Name = m.currentName(f.Type.Name)
		if left, tookAny := byFields.Take(f.Number, f.Spellings(), f.Except); tookAny {
			f.Except = left
			fields = append(fields, f)
		}
	}
	var values []shape.RetiredValue
	for _, v := range memory.Values {
		if left, tookAny := byValues.Take(v.Number, v.Spellings(), v.Except); tookAny {
			v.Except = left
			values = append(values, v)
		}
	}
	memory.Fields = fields
	memory.Values = values
	memory.Sort()
}
