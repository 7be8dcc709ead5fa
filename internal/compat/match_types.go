package compat

import (
	"cmp"
	"context"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// relation says why two types are compared.
type relation uint8

const (
	// sameName: one type, on both sides.
	sameName relation = iota
	// renamed: the old name is gone and the new one is new. The differences
	// are findings in their own right.
	renamed
	// retargeted: a field or rpc points at another type. The differences add up
	// to the verdict on that field or rpc.
	retargeted
)

// pair is two messages or two enums that meet on the wire.
type pair struct {
	relation relation
	// The names are empty where a map's entry is one of the two.
	oldName, newName       shape.Name
	oldMessage, newMessage *shape.Message
	oldEnum, newEnum       *shape.Enum

	fields []fieldMatch
	values *valueMatching
	// uses are the fields that carry a pair of enums.
	uses  []Use
	moves map[[2]int32][]Use

	findings []*Finding
	// impact and causes sum up the findings of a retargeted pair.
	impact  Impact
	causes  [encodingCount][directionCount]*Finding
	summary []byte
	// node stands for a pair with a map's entry, which has no names, in traffic.
	node *node
}

// matching is every pair of types that differ in name or in shape.
type matching struct {
	old, new *shape.Contract
	scope    shape.Scope

	pairs  []*pair
	byName map[[2]shape.Name]*pair
	// entries has the pair for each map that meets a message field.
	entries map[[2]*shape.Field]*pair
	// entryOf has one entry message for each map. A new one at each meeting would
	// make every pair look new, and a recursive map would be explored for ever.
	entryOf map[*shape.Field]*shape.Message
	// gone and fresh name the types that only one side defines, in order.
	gone, fresh []shape.Name
	// rpcNames are those of the rpcs that came, went or changed.
	rpcNames []shape.Name
	// renamedTo and renamedFrom hold the first rename of each type.
	renamedTo, renamedFrom map[shape.Name]*pair
	oldGraph, newGraph     *graph
	spent, allowance       int
	explored               int
	usesAny                bool
}

func match(ctx context.Context, before, after *shape.Contract, scope shape.Scope) (*matching, error) {
	m := &matching{
		old: before, new: after, scope: scope, byName: map[[2]shape.Name]*pair{}, entries: map[[2]*shape.Field]*pair{},
		renamedTo: map[shape.Name]*pair{}, renamedFrom: map[shape.Name]*pair{}, entryOf: map[*shape.Field]*shape.Message{},
	}
	m.matchByName()
	m.rpcNames = differing(before.RPCs, after.RPCs, (*shape.RPC).SameShape)
	for _, name := range m.rpcNames {
		if was, is := before.RPCs[name], after.RPCs[name]; was != nil && is != nil {
			m.meet(messageType(was.Request), messageType(is.Request))
			m.meet(messageType(was.Response), messageType(is.Response))
		}
	}
	m.explore(ctx)
	if len(m.gone)+len(m.fresh) > 0 && ctx.Err() == nil {
		m.usesAny = len(m.gone) > 0 && (declaresAny(before) || declaresAny(after))
		m.oldGraph, m.newGraph = newGraph(before, m.gone, m.fresh, scope), newGraph(after, m.fresh, m.gone, scope)
		m.matchUnreferenced(ctx)
	}
	return m, ctx.Err()
}

func messageType(p shape.Payload) shape.Type {
	return shape.Type{Kind: shape.MessageKind, Name: p.Message}
}

// differing returns, in order, the names whose entries are not the same on both
// sides. In a large contract that is most of a comparison, so it looks each name
// up once, and goes through the new side only if that has more.
func differing[T any](before, after map[shape.Name]*T, same func(was, is *T) bool) []shape.Name {
	var names []shape.Name
	shared := 0
	for name, was := range before {
		is := after[name]
		if is != nil {
			shared++
		}
		if is == nil || !same(was, is) {
			names = append(names, name)
		}
	}
	if shared < len(after) {
		for name := range after {
			if before[name] == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// matchByName pairs only what changed, so that the rest costs one comparison.
func (m *matching) matchByName() {
	note := func(name shape.Name, inOld, inNew bool) {
		if inOld && !inNew {
			m.gone = append(m.gone, name)
		} else if inNew && !inOld {
			m.fresh = append(m.fresh, name)
		}
	}
	for _, name := range differing(m.old.Enums, m.new.Enums, func(was, is *shape.Enum) bool { return was.Origin == is.Origin && was.SameShape(is) }) {
		was, is := m.old.Enums[name], m.new.Enums[name]
		if note(name, was != nil, is != nil); was != nil && is != nil {
			m.add(&pair{oldName: name, newName: name, oldEnum: was, newEnum: is})
		}
	}
	anyEnumChanged := len(m.pairs) > 0

	var carriers []Use
	for _, name := range differing(m.old.Messages, m.new.Messages, func(was, is *shape.Message) bool {
		same := was.Origin == is.Origin && was.SameShape(is)
		for i := 0; same && anyEnumChanged && i < len(was.Fields); i++ {
			if t := was.Fields[i].Type; t.Kind == shape.EnumKind && m.pairOf(t, t) != nil {
				carriers = append(carriers, Use{was, is, &was.Fields[i], &is.Fields[i]})
			}
		}
		return same
	}) {
		note(name, m.old.Message(name) != nil, m.new.Message(name) != nil)
		m.matchMessage(name)
	}
	slices.Sort(m.gone)
	slices.Sort(m.fresh)
	slices.SortStableFunc(carriers, func(a, b Use) int { return cmp.Compare(a.OldMessage.Name, b.OldMessage.Name) })
	for _, use := range carriers {
		m.use(use.OldField.Type, use.NewField.Type, use)
	}
}

func (m *matching) matchMessage(name shape.Name) {
	was, is := m.old.Messages[name], m.new.Messages[name]
	if m.old.Message(name) == nil || m.new.Message(name) == nil {
		// An imported message comes and goes with the extensions that reach it,
		// and those must still be compared. Those of an own one go with it.
		if was == nil && is.Origin == shape.Own || is == nil && was.Origin == shape.Own {
			return
		}
		if was, is = extensionsOnly(name, was), extensionsOnly(name, is); len(was.Fields)+len(is.Fields) == 0 {
			return
		}
	}
	m.add(&pair{oldName: name, newName: name, oldMessage: was, newMessage: is})
}

func extensionsOnly(name shape.Name, m *shape.Message) *shape.Message {
	only := &shape.Message{Name: name, Origin: shape.External}
	if m != nil {
		only.Package = m.Package
		only.Fields = slices.DeleteFunc(slices.Clone(m.Fields), func(f shape.Field) bool { return !f.IsExtension() })
	}
	return only
}

func (m *matching) add(p *pair) *pair {
	m.pairs = append(m.pairs, p)
	m.byName[[2]shape.Name{p.oldName, p.newName}] = p
	if p.relation == renamed {
		if m.renamedTo[p.oldName] == nil {
			m.renamedTo[p.oldName] = p
		}
		if m.renamedFrom[p.newName] == nil {
			m.renamedFrom[p.newName] = p
		}
	}
	return p
}

// pairOf returns the pair of two types, or nil if they have none: they are the
// same in name and shape, or cannot be compared by structure.
func (m *matching) pairOf(was, is shape.Type) *pair {
	p := m.byName[[2]shape.Name{was.Name, is.Name}]
	if p == nil || was.Kind != is.Kind || (was.Kind == shape.EnumKind) != (p.oldEnum != nil) {
		return nil
	}
	return p
}

// meet notes that two types stand at one place on the wire.
func (m *matching) meet(was, is shape.Type) *pair {
	if p := m.pairOf(was, is); p != nil || was.Kind != is.Kind || was.Name == is.Name {
		return p
	}
	p := &pair{relation: retargeted, oldName: was.Name, newName: is.Name}
	switch was.Kind {
	case shape.MessageKind:
		p.oldMessage, p.newMessage = m.old.Message(was.Name), m.new.Message(is.Name)
	case shape.EnumKind:
		p.oldEnum, p.newEnum = m.old.Enum(was.Name), m.new.Enum(is.Name)
	default:
	}
	if (p.oldMessage == nil || p.newMessage == nil) && (p.oldEnum == nil || p.newEnum == nil) {
		return nil
	}
	if !m.afford(p) {
		return nil
	}
	if !m.livesOn(p) && !m.existed(p) {
		p.relation = renamed
	}
	return m.add(p)
}

// afford keeps the work linear. Each type of one recursive schema can meet each
// of another, and no real change comes near the allowance; past it, two types
// are not compared but taken to be incompatible.
func (m *matching) afford(p *pair) bool {
	const floor, timesOver = 200_000, 10
	if m.spent += size(p.oldMessage, p.oldEnum) + size(p.newMessage, p.newEnum); m.spent > floor && m.allowance == 0 {
		m.allowance = floor
		for _, c := range []*shape.Contract{m.old, m.new} {
			for _, message := range c.Messages {
				m.allowance += timesOver * size(message, nil)
			}
			for _, enum := range c.Enums {
				m.allowance += timesOver * size(nil, enum)
			}
		}
	}
	return !m.exhausted()
}

func (m *matching) exhausted() bool { return m.allowance > 0 && m.spent > m.allowance }

func size(m *shape.Message, e *shape.Enum) int {
	if m != nil {
		return 1 + len(m.Fields)
	}
	return 1 + len(e.Values)
}

func (m *matching) use(was, is shape.Type, use Use) {
	p := m.meet(was, is)
	// Reordering an enum leaves its shape as it was, and still moves defaults.
	if old, current := m.old.Enum(was.Name), m.new.Enum(is.Name); p == nil && was == is && old != nil && current != nil && use.OldField.Default != use.NewField.Default {
		p = m.add(&pair{oldName: was.Name, newName: is.Name, oldEnum: old, newEnum: current})
	}
	if p != nil && p.oldEnum != nil {
		p.uses = append(p.uses, use)
	}
}

// livesOn and existed report whether a pair's old type is still there, and
// whether its new one was there before.
func (m *matching) livesOn(p *pair) bool { return defines(m.new, p.oldName) || p.swapsImports() }
func (m *matching) existed(p *pair) bool { return defines(m.old, p.newName) || p.swapsImports() }

func defines(c *shape.Contract, name shape.Name) bool {
	return c.Message(name) != nil || c.Enum(name) != nil
}

// swapsImports covers for what a contract cannot show: it holds an import only
// while it is reached, so trading Date for TimeOfDay looks like a rename. Two
// imported types are taken to exist side by side unless they share a short name.
func (p *pair) swapsImports() bool {
	was, is := p.origins()
	return was == shape.Imported && is == shape.Imported && p.oldName.Short() != p.newName.Short()
}

func (p *pair) origins() (was, is shape.Origin) {
	if p.oldMessage != nil {
		return p.oldMessage.Origin, p.newMessage.Origin
	}
	return p.oldEnum.Origin, p.newEnum.Origin
}

// explore matches the fields of each pair, which may find further pairs. Each
// pair is visited once, so recursion ends. It gives up once ctx is done.
func (m *matching) explore(ctx context.Context) {
	for ; m.explored < len(m.pairs) && ctx.Err() == nil; m.explored++ {
		p := m.pairs[m.explored]
		if p.oldMessage == nil {
			p.values = matchValues(p.oldEnum, p.newEnum)
			continue
		}
		p.fields = matchFields(p.oldMessage, p.newMessage)
		for _, f := range p.fields {
			switch {
			case f.old == nil || f.new == nil:
			case (f.old.Cardinality == shape.Map) == (f.new.Cardinality == shape.Map):
				m.use(f.old.Type, f.new.Type, Use{p.oldMessage, p.newMessage, f.old, f.new})
			default:
				m.meetEntry(f.old, f.new)
			}
		}
	}
}

// meetEntry pairs a map's entry with the message that stands in its place.
func (m *matching) meetEntry(was, is *shape.Field) {
	p := &pair{relation: retargeted, oldMessage: m.elementMessage(m.old, was), newMessage: m.elementMessage(m.new, is)}
	if key := [2]*shape.Field{was, is}; p.oldMessage != nil && p.newMessage != nil && m.entries[key] == nil && m.afford(p) {
		m.entries[key] = p
		m.pairs = append(m.pairs, p)
	}
}

// elementMessage returns the message that each element of f is on the binary
// wire, or nil.
func (m *matching) elementMessage(c *shape.Contract, f *shape.Field) *shape.Message {
	if f.Cardinality != shape.Map {
		return c.Message(f.Type.Name)
	}
	if entry := m.entryOf[f]; entry != nil {
		return entry
	}
	entry := &shape.Message{Name: "entry", Origin: shape.External, Fields: []shape.Field{
		{Name: "key", JSONName: "key", Number: 1, Type: shape.Type{Kind: f.Key}, UncheckedUTF8: f.UncheckedUTF8},
		{Name: "value", JSONName: "value", Number: 2, Type: f.Type, UncheckedUTF8: f.UncheckedUTF8},
	}}
	entry.Fields[0].Normalize()
	entry.Fields[1].Normalize()
	m.entryOf[f] = entry
	return entry
}

func declaresAny(c *shape.Contract) bool {
	for _, m := range c.Messages {
		for i := range m.Fields {
			if f := &m.Fields[i]; f.Type.Name == shape.Any && (m.Origin == shape.Own || f.IsExtension()) {
				return true
			}
		}
	}
	for _, r := range c.RPCs {
		if r.Request.Message == shape.Any || r.Response.Message == shape.Any {
			return true
		}
	}
	return false
}

// currentName returns the name that an old type goes by on the new side.
func (m *matching) currentName(name shape.Name) shape.Name {
	if p := m.renamedTo[name]; p != nil {
		return p.newName
	}
	return name
}
