package lockfile

import "github.com/wirefreeze/wirefreeze/internal/shape"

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
	oneofs        []oneof
	extensions    []member[shape.Field]
	retiredFields []member[shape.RetiredField]
	retiredValues []member[shape.RetiredValue]
	deletedTypes  []member[shape.DeletedType]
	accepted      []shape.Acceptance
	services      map[shape.Name]shape.Pos
	families      shape.Families

	// A message's fields come in a row. They gather in openFields, so that the
	// message is looked up once and its list is allocated once, at its size.
	open       *shape.Message
	openFields []shape.Field
	// openAs is the name of the open message as its lines spell it.
	openAs string
}

// member is a fact about a type that may be declared elsewhere, or nowhere.
type member[T any] struct {
	owner shape.Name
	fact  T
}

// oneof is a oneof line. Its fields are looked up once the section is complete.
type oneof struct {
	message *shape.Message
	fields  []string
	pos     shape.Pos
}

func newSection(pkg shape.Name, pos shape.Pos) *section {
	return &section{
		pkg:      pkg,
		pos:      pos,
		messages: map[shape.Name]*shape.Message{},
		enums:    map[shape.Name]*shape.Enum{},
		services: map[shape.Name]shape.Pos{},
		families: shape.Families{},
	}
}

// add reads the rest of a line that starts with keyword. A fault is left in l.
func (s *section) add(keyword string, l *line) {
	switch keyword {
	case "rpc":
		s.rpcs = append(s.rpcs, l.rpc())
	case "retired-rpc":
		s.addRetiredRPC(l)
	case "retired-message", "retired-enum":
		s.addDeletedType(l, keyword == "retired-enum")
	case "message":
		s.addMessage(l)
	case "enum":
		s.addEnum(l)
	case "field":
		s.addField(l)
	case "extension":
		s.addExtension(l)
	case "oneof":
		s.addOneof(l)
	case "extensions":
		m := s.message(l, l.ref())
		m.ExtensionRanges = append(m.ExtensionRanges, l.numberRange())
	case "value":
		s.addValue(l)
	case "reserved":
		s.addReservation(l)
	case "retired":
		s.addRetiredField(l)
	case "retired-value":
		s.addRetiredValue(l)
	case "records":
		s.addRecords(l)
	case "fact":
		s.addFamilyFact(l)
	case "accepted":
		s.accepted = append(s.accepted, l.acceptance())
	default:
		l.fail("unknown kind of fact %.60q", keyword)
	}
}

func (s *section) addMessage(l *line) {
	m := &shape.Message{Name: s.declare(l), Package: s.pkg, Pos: l.pos, Editions: l.editions}
	m.Origin = l.origin()
	m.MessageSet = l.take("message-set")
	s.messages[m.Name] = m
}

func (s *section) addEnum(l *line) {
	e := &shape.Enum{Name: s.declare(l), Package: s.pkg, Pos: l.pos, Editions: l.editions}
	e.Origin = l.origin()
	e.Closed = l.take("closed")
	s.enums[e.Name] = e
}

// declare reads the name of a new message or enum.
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

// message returns a message that an earlier line declared. If there is none, it
// fails the line and returns a throwaway, so that the caller need not check.
func (s *section) message(l *line, name shape.Name) *shape.Message {
	if m := s.messages[name]; m != nil {
		return m
	}
	l.fail("no line above declares message %s", name)
	return &shape.Message{}
}

func (s *section) addField(l *line) {
	if owner := l.peek(); s.open != nil && owner == s.openAs {
		l.word()
	} else {
		s.closeMessage()
		s.open = s.message(l, l.ref())
		s.openAs = owner
	}
	f := l.field()
	if f.IsExtension() {
		l.expected("a field's name", f.Name)
	}
	s.openFields = append(s.openFields, f)
}

func (s *section) closeMessage() {
	if s.open == nil {
		return
	}
	s.open.Fields = append(s.open.Fields, s.openFields...)
	s.open = nil
	s.openFields = s.openFields[:0]
}

func (s *section) addExtension(l *line) {
	owner := l.ref()
	f := l.field()
	if !f.IsExtension() {
		l.expected("an extension's name in brackets", f.Name)
	}
	s.extensions = append(s.extensions, member[shape.Field]{owner, f})
}

func (s *section) addOneof(l *line) {
	const fewestFields = 2
	o := oneof{message: s.message(l, l.ref()), pos: l.pos}
	for l.peek() != "" || len(o.fields) < fewestFields {
		o.fields = append(o.fields, l.identifier())
	}
	s.oneofs = append(s.oneofs, o)
}

func (s *section) addValue(l *line) {
	name := l.ref()
	e := s.enums[name]
	if e == nil {
		l.fail("no line above declares enum %s", name)
		return
	}
	e.Values = append(e.Values, l.value())
}

func (s *section) addReservation(l *line) {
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

// complete puts the section's facts in canonical form.
func (s *section) complete() error {
	s.closeMessage()
	s.openFields = nil
	if err := s.joinOneofs(); err != nil {
		return err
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
	s.families.Sort()
	return nil
}

// joinOneofs gives the fields of each oneof line a Oneof that only they share.
func (s *section) joinOneofs() error {
	fields := map[*shape.Message]map[string]*shape.Field{}
	for i, o := range s.oneofs {
		if fields[o.message] == nil {
			fields[o.message] = fieldsByName(o.message)
		}
		for _, name := range o.fields {
			f := fields[o.message][name]
			if f == nil || f.Oneof != 0 || f.Cardinality != shape.Optional {
				const format = "%s has no optional field %s that is free to join this oneof"
				return shape.Errorf(o.pos, format, o.message.Name, name)
			}
			f.Oneof = int32(i + 1)
		}
	}
	return nil
}

func fieldsByName(m *shape.Message) map[string]*shape.Field {
	fields := make(map[string]*shape.Field, len(m.Fields))
	for i := range m.Fields {
		fields[m.Fields[i].Name] = &m.Fields[i]
	}
	return fields
}
