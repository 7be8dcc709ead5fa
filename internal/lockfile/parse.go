package lockfile

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Parse reads frozen text that holds one package, or several in a row. Errors
// are of type *shape.Error, and give file as the place.
func Parse(file, text string) (*shape.Contract, error) {
	sections, err := parseSections(file, text)
	if err != nil {
		return nil, err
	}
	return assemble(sections)
}

// Contract reads the texts as Parse would, with the names that a folder has as
// their places.
func (t Texts) Contract(ctx context.Context) (*shape.Contract, error) {
	sections, errs := parallel.Map(ctx, slices.Sorted(maps.Keys(t)), func(pkg shape.Name) ([]*section, error) {
		return parseSections(freeFileName(pkg, nil), t[pkg])
	})
	if errs != nil {
		return nil, errs[0]
	}
	return assemble(slices.Concat(sections...))
}

// section is the facts of one package.
type section struct {
	pkg shape.Name
	pos shape.Pos

	rpcs, retiredRPCs []*shape.RPC
	messages          map[shape.Name]*shape.Message
	enums             map[shape.Name]*shape.Enum
	// order has the names of messages and enums as they were written, so that
	// the first fault in the file is the one reported.
	order         []shape.Name
	oneofs        []member[[]string]
	extensions    []member[shape.Field]
	retiredFields []member[shape.RetiredField]
	retiredValues []member[shape.RetiredValue]
	accepted      []shape.Acceptance
	services      []member[struct{}]

	// A message's fields come in a row. They gather in openFields, so that the
	// message is looked up once and its list is made once, at its size.
	open       *shape.Message
	openAs     string
	openFields []shape.Field
}

// member is a fact about a type that may be declared elsewhere, or nowhere.
type member[T any] struct {
	owner shape.Name
	fact  T
	pos   shape.Pos
}

func parseSections(file, text string) ([]*section, error) {
	var sections []*section
	var current *section
	wantPackage := false
	pos := shape.Pos{File: file}
	var at location
	for raw := range strings.Lines(text) {
		pos.Line++
		l := line{rest: strings.TrimSpace(raw), pos: pos}
		if l.rest == "" || l.rest[0] == '#' || strings.HasPrefix(l.rest, "//") {
			at.read(l.rest, current)
			continue
		}
		if at.pending {
			l.pos, l.editions, at.pending = at.pos, at.editions, false
		}
		switch keyword := l.word(); {
		case isConflictMarker(raw):
			l.fail("unresolved merge conflict: settle it with wirefreeze freeze --base BRANCH, naming the branch that you merge into")
		case wantPackage:
			current, wantPackage = l.packageLine(keyword), false
			sections = append(sections, current)
		case keyword == "wirefreeze":
			l.version()
			wantPackage = true
		case current == nil:
			l.fail("not a frozen file: it must start with %q", "wirefreeze 1")
		default:
			l.pkg = current.pkg
			current.add(keyword, &l)
		}
		if err := l.finish(); err != nil {
			return nil, err
		}
	}
	if wantPackage || current == nil {
		pos.Line = max(pos.Line, 1)
		return nil, shape.Errorf(pos, "the frozen file is empty or cut short: restore it from version control")
	}
	for _, s := range sections {
		if err := s.complete(); err != nil {
			return nil, err
		}
	}
	return sections, nil
}

func isConflictMarker(text string) bool {
	return len(text) >= 7 && strings.IndexByte("<=>|", text[0]) >= 0 && strings.Count(text[:7], text[:1]) == 7
}

func (l *line) version() {
	if version := l.number(); version > Version {
		l.fail("frozen format %d is newer than this wirefreeze reads (%d): upgrade wirefreeze", version, Version)
	} else if version < 1 {
		l.fail("there is no frozen format %d", version)
	}
}

func (l *line) packageLine(keyword string) *section {
	if keyword != "package" {
		l.expected(`"package"`, keyword)
	}
	name := l.word()
	if name != "" && !isDottedName(name) {
		l.expected("a package name", name)
	} else if len(name) > shape.MaxNameLength {
		l.fail("%v", shape.ErrLongName)
	}
	return &section{
		pkg: shape.Name(name), pos: l.pos,
		messages: map[shape.Name]*shape.Message{}, enums: map[shape.Name]*shape.Enum{},
	}
}

func (s *section) add(keyword string, l *line) {
	switch keyword {
	case "rpc":
		s.rpcs = append(s.rpcs, l.rpc())
	case "retired-rpc":
		s.retiredRPCs = append(s.retiredRPCs, l.rpc())
	case "message":
		name := s.declare(l)
		s.messages[name] = &shape.Message{Name: name, Package: s.pkg, Origin: l.origin(), MessageSet: l.take("message-set"), Pos: l.pos, Editions: l.editions}
	case "enum":
		name := s.declare(l)
		s.enums[name] = &shape.Enum{Name: name, Package: s.pkg, Origin: l.origin(), Closed: l.take("closed"), Pos: l.pos, Editions: l.editions}
	case "field":
		if word := l.peek(); s.open == nil || word != s.openAs {
			s.closeMessage()
			s.open, s.openAs = s.message(l, l.ref()), word
		} else {
			l.word()
		}
		f := l.field()
		if f.IsExtension() {
			l.expected("a field's name", f.Name)
		}
		s.openFields = append(s.openFields, f)
	case "extension":
		owner, f := l.ref(), l.field()
		if !f.IsExtension() {
			l.expected("an extension's name in brackets", f.Name)
		}
		s.extensions = append(s.extensions, member[shape.Field]{owner, f, l.pos})
	case "oneof":
		oneof := member[[]string]{owner: s.message(l, l.ref()).Name, pos: l.pos}
		for l.peek() != "" || len(oneof.fact) < 2 {
			oneof.fact = append(oneof.fact, l.identifier())
		}
		s.oneofs = append(s.oneofs, oneof)
	case "extensions":
		m := s.message(l, l.ref())
		m.ExtensionRanges = append(m.ExtensionRanges, l.numberRange())
	case "value":
		name := l.ref()
		if e := s.enums[name]; e != nil {
			e.Values = append(e.Values, l.value())
		} else {
			l.fail("no line above declares enum %s", name)
		}
	case "reserved":
		s.reserve(l)
	case "retired":
		owner, f := l.ref(), l.field()
		if _, ok := owner.Within(s.pkg); !ok && !f.IsExtension() {
			l.fail("%s is not in package %s", owner, s.pkg)
		}
		s.retiredFields = append(s.retiredFields, member[shape.RetiredField]{owner, shape.RetiredField{Field: f, Except: l.except(f.Number)}, l.pos})
	case "retired-value":
		owner, v := l.declared(), l.value()
		s.retiredValues = append(s.retiredValues, member[shape.RetiredValue]{owner, shape.RetiredValue{Value: v, Except: l.except(v.Number)}, l.pos})
	case "accepted":
		s.accepted = append(s.accepted, l.acceptance())
	default:
		l.fail("unknown kind of fact %.60q", keyword)
	}
}

func (l *line) origin() shape.Origin {
	if l.take("imported") {
		return shape.Imported
	}
	return shape.Own
}

func (s *section) declare(l *line) shape.Name {
	name := l.declared()
	if s.messages[name] != nil || s.enums[name] != nil {
		l.fail("%s is declared twice", name)
	}
	if len(name) > shape.MaxNameLength {
		l.fail("%v", shape.ErrLongName)
	}
	if shape.IsWellKnown(name) {
		l.fail("%s is built in, and cannot be declared", name)
	}
	s.order = append(s.order, name)
	return name
}

func (s *section) message(l *line, name shape.Name) *shape.Message {
	if m := s.messages[name]; m != nil {
		return m
	}
	l.fail("no line above declares message %s", name)
	return &shape.Message{}
}

func (s *section) closeMessage() {
	if s.open != nil {
		s.open.Fields, s.open, s.openFields = append(s.open.Fields, s.openFields...), nil, s.openFields[:0]
	}
}

func (s *section) reserve(l *line) {
	name := l.ref()
	var reserved *shape.Reserved
	if e := s.enums[name]; e != nil {
		reserved = &e.Reserved
	} else {
		reserved = &s.message(l, name).Reserved
	}
	if l.atQuote() {
		reserved.Names = append(reserved.Names, l.quoted())
	} else {
		reserved.Numbers = append(reserved.Numbers, l.numberRange())
	}
}

// complete puts the section's types in canonical form.
func (s *section) complete() error {
	s.closeMessage()
	s.openFields = nil
	fields := map[shape.Name]map[string]*shape.Field{}
	for i, oneof := range s.oneofs {
		if fields[oneof.owner] == nil {
			m := s.messages[oneof.owner]
			fields[m.Name] = make(map[string]*shape.Field, len(m.Fields))
			for j := range m.Fields {
				fields[m.Name][m.Fields[j].Name] = &m.Fields[j]
			}
		}
		for _, name := range oneof.fact {
			f := fields[oneof.owner][name]
			if f == nil || f.Oneof != 0 || f.Cardinality != shape.Optional {
				return shape.Errorf(oneof.pos, "%s has no optional field %s that is free to join this oneof", oneof.owner, name)
			}
			f.Oneof = int32(i + 1)
		}
	}
	for _, m := range s.messages {
		m.Reserved = shape.NewReserved(m.Reserved.Numbers, m.Reserved.Names)
		m.ExtensionRanges = shape.NewRanges(m.ExtensionRanges...)
		m.SortFields()
	}
	for _, e := range s.enums {
		e.Reserved = shape.NewReserved(e.Reserved.Numbers, e.Reserved.Names)
		e.SortValues()
	}
	return nil
}
