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

	// queue has the types that have been reached.
	queue []*symbol
	// services has the rpcs of the first copy of each service.
	services   map[shape.Name][]shape.RPC
	extensions map[shape.Name]Extension
	// extensionOrder keeps errors the same from run to run.
	extensionOrder []shape.Name
	enumNumbers    map[*Enum]map[string]int32

	errs   []error
	absent absentTypes
}

func newLinker(units []*unit, external shape.Patterns) *linker {
	types := 0
	for _, u := range units {
		types += len(u.Messages) + len(u.Enums)
	}
	contract := shape.NewContract()
	contract.Messages = make(map[shape.Name]*shape.Message, types)
	return &linker{
		table:       make(symbolTable, types),
		views:       map[*unit]*view{},
		external:    external,
		contract:    contract,
		queue:       make([]*symbol, 0, types),
		services:    map[shape.Name][]shape.RPC{},
		extensions:  map[shape.Name]Extension{},
		enumNumbers: map[*Enum]map[string]int32{},
	}
}

func link(units []*unit, external shape.Patterns) (*shape.Contract, error) {
	l := newLinker(units, external)
	for _, u := range units {
		types, err := l.table.declare(u)
		if err != nil {
			return nil, err
		}
		if u.own {
			for i := range types {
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
	// Own types were queued first, so an own definition wins over an imported
	// copy. The queue grows as each type reaches others.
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
	linkFamilies(l.contract, units)
	return l.contract, nil
}

func (l *linker) fail(pos shape.Pos, format string, args ...any) {
	l.errs = append(l.errs, shape.Errorf(pos, format, args...))
}

func (l *linker) conflict(name shape.Name, pos, first shape.Pos) {
	// An unresolved name makes two copies look different when they are not.
	if len(l.absent.names) == 0 {
		const remedy = "make the two agree, or leave one out with --exclude"
		l.fail(pos, "%s is also defined at %s, with a different wire shape: %s", name, first, remedy)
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
	if f.Type.Kind == unresolved {
		resolved, declaration := l.resolve(u, from, f.Type.Name, f.Pos)
		f.Type = resolved
		switch {
		case f.Type.Kind == shape.EnumKind && f.Cardinality.Singular():
			f.Default = l.enumDefault(declaration.enum, f)
		case f.Type.Kind == shape.MessageKind && f.Default != "":
			l.fail(f.Pos, "field %s is a message, so it cannot have a default", f.Name)
		}
	}
	f.Normalize()
}

// enumDefault returns the canonical default of a field of enum type.
func (l *linker) enumDefault(e *Enum, f *shape.Field) string {
	number := e.First
	if f.Default != "" {
		named, ok := l.numbersByName(e)[f.Default]
		if !ok {
			l.fail(f.Pos, "the default of %s is %s, which is not a value of %s", f.Name, f.Default, e.Name)
		}
		number = named
	}
	if number == 0 {
		return ""
	}
	return strconv.Itoa(int(number))
}

func (l *linker) numbersByName(e *Enum) map[string]int32 {
	if numbers := l.enumNumbers[e]; numbers != nil {
		return numbers
	}
	numbers := map[string]int32{}
	for i := range e.Values {
		for _, name := range e.Values[i].Names() {
			numbers[name] = e.Values[i].Number
		}
	}
	l.enumNumbers[e] = numbers
	return numbers
}

// linkType adds a copy of a type to the contract, since a File is never changed.
// A second definition of a name must have the shape of the first.
func (l *linker) linkType(s *symbol) {
	origin := shape.Imported
	if s.unit.own {
		origin = shape.Own
	}
	var m *shape.Message
	var e *shape.Enum
	if s.message != nil {
		m = new(*s.message)
		m.Origin = origin
		m.Fields = slices.Clone(m.Fields)
		for i := range m.Fields {
			l.linkField(s.unit, m.Name, &m.Fields[i])
		}
	} else {
		e = new(*s.enum.Enum)
		e.Origin = origin
	}

	firstMessage := l.contract.Messages[s.name]
	firstEnum := l.contract.Enums[s.name]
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
			sameShape := func(a, b shape.RPC) bool { return a.SameShape(&b) }
			if !slices.EqualFunc(rpcs, l.services[service.Name], sameShape) {
				l.conflict(service.Name, service.Pos, first)
			}
			continue
		}
		l.contract.Services[service.Name] = service.Pos
		l.services[service.Name] = rpcs
		for i := range rpcs {
			l.contract.RPCs[rpcs[i].Name] = &rpcs[i]
		}
	}
}
