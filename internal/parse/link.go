package parse

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// linker builds the contract: every own definition, and each imported one when
// something reaches it. What nothing reaches is never resolved, so it may
// depend on absent files.
type linker struct {
	table    symbolTable
	views    map[*unit]*view
	external shape.Patterns
	contract *shape.Contract

	queue      []*symbol
	services   map[shape.Name][]shape.RPC
	extensions map[shape.Name]Extension
	// extensionOrder keeps errors the same from run to run.
	extensionOrder []shape.Name
	enumNumbers    map[*Enum]map[string]int32

	errs   []error
	absent absentTypes
}

func link(units []*unit, external shape.Patterns) (*shape.Contract, error) {
	types := 0
	for _, u := range units {
		types += len(u.Messages) + len(u.Enums)
	}
	l := &linker{
		table: make(symbolTable, types), queue: make([]*symbol, 0, types), views: map[*unit]*view{}, external: external, contract: shape.NewContract(),
		services: map[shape.Name][]shape.RPC{}, extensions: map[shape.Name]Extension{}, enumNumbers: map[*Enum]map[string]int32{},
	}
	l.contract.Messages = make(map[shape.Name]*shape.Message, types)
	for _, u := range units {
		types, err := l.table.declare(u)
		if err != nil {
			return nil, err
		}
		for i := range types {
			if u.own {
				l.reach(&types[i])
			}
		}
	}
	for _, u := range units {
		if u.own {
			l.linkServices(u)
			l.linkExtensions(u)
		}
	}
	// Own types were queued first, so an own definition wins over an imported copy.
	for i := 0; i < len(l.queue); i++ {
		l.linkType(l.queue[i])
	}
	if len(l.absent.names) > 0 {
		l.errs = slices.Insert(l.errs, 0, l.absent.err(units))
	}
	if l.errs == nil {
		l.attachExtensions()
	}
	if l.errs != nil {
		return nil, errors.Join(l.errs...)
	}
	return l.contract, nil
}

func (l *linker) fail(pos shape.Pos, format string, args ...any) {
	l.errs = append(l.errs, shape.Errorf(pos, format, args...))
}

func (l *linker) conflict(name shape.Name, pos, first shape.Pos) {
	// An unresolved name makes two copies look different when they are not.
	if len(l.absent.names) == 0 {
		l.fail(pos, "%s is also defined at %s, with a different wire shape: make the two agree, or leave one out with --exclude", name, first)
	}
}

func (l *linker) reach(s *symbol) {
	if !s.reached && !shape.IsWellKnown(s.name) {
		s.reached = true
		l.queue = append(l.queue, s)
	}
}

func (l *linker) view(u *unit) *view {
	if l.views[u] == nil {
		l.views[u] = l.table.viewFrom(u)
	}
	return l.views[u]
}

// resolve returns the type that a name refers to, with its declaration unless
// it is external. After an error the type is zero.
func (l *linker) resolve(u *unit, from, name shape.Name, pos shape.Pos) (shape.Type, *symbol) {
	s := l.view(u).resolve(from, name)
	switch {
	case s == nil:
		return l.resolveAbsent(u, from, name, pos), nil
	case s.message != nil:
		l.reach(s)
		return shape.Type{Kind: shape.MessageKind, Name: s.name}, s
	case s.enum != nil:
		l.reach(s)
		return shape.Type{Kind: shape.EnumKind, Name: s.name}, s
	}
	l.fail(pos, "%s is a service, not a type", s.name)
	return shape.Type{}, nil
}

func (l *linker) resolveMessage(u *unit, from, name shape.Name, pos shape.Pos) shape.Name {
	t, _ := l.resolve(u, from, name, pos)
	if t.Kind == shape.EnumKind {
		l.fail(pos, "%s is an enum, where a message is needed", t.Name)
	}
	return t.Name
}

func (l *linker) linkField(u *unit, from shape.Name, f *shape.Field) {
	if f.Type.Kind == 0 {
		var s *symbol
		switch f.Type, s = l.resolve(u, from, f.Type.Name, f.Pos); {
		case f.Type.Kind == shape.EnumKind && f.Cardinality.Singular():
			f.Default = l.enumDefault(s.enum, f)
		case f.Type.Kind == shape.MessageKind && f.Default != "":
			l.fail(f.Pos, "field %s is a message, so it cannot have a default", f.Name)
		}
	}
	f.Normalize()
}

func (l *linker) enumDefault(e *Enum, f *shape.Field) string {
	number := e.First
	if f.Default != "" {
		if l.enumNumbers[e] == nil {
			l.enumNumbers[e] = map[string]int32{}
			for i := range e.Values {
				for _, name := range e.Values[i].Names() {
					l.enumNumbers[e][name] = e.Values[i].Number
				}
			}
		}
		var ok bool
		if number, ok = l.enumNumbers[e][f.Default]; !ok {
			l.fail(f.Pos, "the default of %s is %s, which is not a value of %s", f.Name, f.Default, e.Name)
		}
	}
	if number == 0 {
		return ""
	}
	return strconv.Itoa(int(number))
}

func (l *linker) linkType(s *symbol) {
	origin := shape.Imported
	if s.unit.own {
		origin = shape.Own
	}
	var m *shape.Message
	var e *shape.Enum
	if s.message != nil {
		m = new(*s.message)
		m.Origin, m.Fields = origin, slices.Clone(m.Fields)
		for i := range m.Fields {
			l.linkField(s.unit, m.Name, &m.Fields[i])
		}
	} else {
		e = new(*s.enum.Enum)
		e.Origin = origin
	}

	firstMessage, firstEnum := l.contract.Messages[s.name], l.contract.Enums[s.name]
	switch {
	case firstMessage != nil:
		if m == nil || !m.SameShape(firstMessage) {
			l.conflict(s.name, s.pos, firstMessage.Pos)
		}
	case firstEnum != nil:
		if e == nil || !e.SameShape(firstEnum) {
			l.conflict(s.name, s.pos, firstEnum.Pos)
		}
	case m != nil:
		l.contract.Messages[s.name] = m
	default:
		l.contract.Enums[s.name] = e
	}
}

// linkServices compares copies of a service whole. Their union would hide an
// rpc that only the server's copy has lost.
func (l *linker) linkServices(u *unit) {
	for _, service := range u.Services {
		rpcs := slices.Clone(service.RPCs)
		for i := range rpcs {
			r := &rpcs[i]
			r.Request.Message = l.resolveMessage(u, service.Name, r.Request.Message, r.Pos)
			r.Response.Message = l.resolveMessage(u, service.Name, r.Response.Message, r.Pos)
		}
		slices.SortFunc(rpcs, func(a, b shape.RPC) int { return strings.Compare(string(a.Name), string(b.Name)) })
		if first, ok := l.contract.Services[service.Name]; ok {
			if !slices.EqualFunc(rpcs, l.services[service.Name], func(a, b shape.RPC) bool { return a.SameShape(&b) }) {
				l.conflict(service.Name, service.Pos, first)
			}
			continue
		}
		l.contract.Services[service.Name], l.services[service.Name] = service.Pos, rpcs
		for i := range rpcs {
			l.contract.RPCs[rpcs[i].Name] = &rpcs[i]
		}
	}
}

func (l *linker) linkExtensions(u *unit) {
	for _, x := range u.Extensions {
		name := x.Field.FullName("")
		if s := l.view(u).resolve(name.Parent(), x.Extendee); s != nil && definesOptions(s.name) {
			continue
		}
		x.Extendee = l.resolveMessage(u, name.Parent(), x.Extendee, x.Field.Pos)
		l.linkField(u, name.Parent(), &x.Field)
		if first, ok := l.extensions[name]; !ok {
			l.extensions[name] = x
			l.extensionOrder = append(l.extensionOrder, name)
		} else if first.Extendee != x.Extendee || !first.Field.SameShape(&x.Field) {
			l.conflict(name, x.Field.Pos, first.Field.Pos)
		}
	}
}

// definesOptions reports whether extending the message defines an option or a
// feature, which compilers read and peers do not.
func definesOptions(extendee shape.Name) bool {
	return extendee.Parent() == shape.WellKnownPackage &&
		(strings.HasSuffix(string(extendee), "Options") || extendee.Short() == "FeatureSet")
}

func (l *linker) attachExtensions() {
	var extended []*shape.Message
	seen := map[shape.Name]bool{}
	for _, name := range l.extensionOrder {
		x := l.extensions[name]
		m := l.contract.Messages[x.Extendee]
		if m == nil {
			m = &shape.Message{Name: x.Extendee, Origin: shape.External, Pos: x.Field.Pos}
			l.contract.Messages[m.Name] = m
		}
		switch {
		case (m.Origin != shape.External || shape.IsWellKnown(m.Name)) && !m.ExtensionRanges.Contains(x.Field.Number),
			x.Field.Number < 1, m.Reserved.Numbers.Contains(x.Field.Number):
			l.fail(x.Field.Pos, "extension %s has number %d, which is in no extension range of %s", name, x.Field.Number, m.Name)
		case x.Field.Cardinality == shape.Map || x.Field.Cardinality == shape.Required:
			l.fail(x.Field.Pos, "extension %s cannot be a map or required", name)
		}
		m.Fields = append(m.Fields, x.Field)
		if !seen[m.Name] {
			seen[m.Name], extended = true, append(extended, m)
		}
	}
	for _, m := range extended {
		m.SortFields()
		for i := 1; i < len(m.Fields); i++ {
			if m.Fields[i].Number == m.Fields[i-1].Number {
				l.errs = append(l.errs, duplicateNumber(m.Name, &m.Fields[i], &m.Fields[i-1]))
			}
		}
	}
}
