package lockfile

import (
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file reads the parts of a fact from the words of its line.

func (l *line) version() {
	switch version := l.number(); {
	case version > Version:
		l.fail("frozen format %d is newer than this wirefreeze reads (%d): upgrade wirefreeze", version, Version)
	case version < 1:
		l.fail("there is no frozen format %d", version)
	}
}

// packageName reads a package line, whose first word is keyword.
func (l *line) packageName(keyword string) shape.Name {
	if keyword != "package" {
		l.expected(`"package"`, keyword)
	}
	name := l.word()
	if name != "" && !isDottedName(name) {
		l.expected("a package name", name)
	}
	if len(name) > shape.MaxNameLength {
		l.fail("%v", shape.ErrLongName)
	}
	return shape.Name(name)
}

func (l *line) origin() shape.Origin {
	if l.take("imported") {
		return shape.Imported
	}
	return shape.Own
}

func (l *line) rpc() *shape.RPC {
	r := &shape.RPC{Name: l.declared(), Pos: l.pos}
	if r.Package() != l.pkg || r.Service() == "" {
		l.fail("expected Service.Method, found %s", r.Name)
	}
	r.Request = l.payload()
	l.expect("returns")
	r.Response = l.payload()
	r.Idempotency = l.idempotency()
	return r
}

func (l *line) idempotency() shape.Idempotency {
	for _, level := range []shape.Idempotency{shape.NoSideEffects, shape.Idempotent} {
		if l.take(idempotencyWords[level]) {
			return level
		}
	}
	return shape.IdempotencyUnknown
}

func (l *line) payload() shape.Payload {
	l.expect("(")
	p := shape.Payload{Stream: l.take("stream"), Message: l.ref()}
	l.expect(")")
	return p
}

func (l *line) field() shape.Field {
	f := shape.Field{Number: l.number(), Pos: l.pos, AloneInOneof: l.inOneof}
	if strings.HasPrefix(l.peek(), "[") {
		l.extensionName(&f)
	} else {
		f.Name = l.identifier()
	}
	if f.Number < 1 || f.Number > shape.MaxFieldNumber && !f.IsExtension() {
		l.fail("%d is not a field number", f.Number)
	}
	l.fieldCardinality(&f)
	f.Type = l.fieldType()
	l.fieldAttributes(&f)
	return f
}

func (l *line) extensionName(f *shape.Field) {
	f.Name = l.word()
	f.Package = l.pkg
	if !strings.HasSuffix(f.Name, "]") || !isDottedName(string(f.FullName(""))) {
		l.expected("an extension's name in brackets", f.Name)
		return
	}
	if _, ok := f.FullName("").Within(l.pkg); !ok {
		l.fail("%s is not in package %s", f.Name, l.pkg)
	}
}

func (l *line) fieldCardinality(f *shape.Field) {
	switch {
	case l.take("optional"):
		f.Cardinality = shape.Optional
	case l.take("required"):
		f.Cardinality = shape.Required
	case l.take("repeated"):
		f.Cardinality = shape.Repeated
	case l.take("map"):
		f.Cardinality = shape.Map
		word := l.word()
		key, isScalar := shape.ScalarKind(word)
		if !isScalar || !key.IsMapKey() {
			l.expected("the type of a map key", word)
		}
		f.Key = key
	}
}

func (l *line) fieldType() shape.Type {
	if scalar, ok := shape.ScalarKind(l.peek()); ok {
		l.word()
		return shape.Type{Kind: scalar}
	}
	kind := shape.MessageKind
	switch {
	case l.take("enum"):
		kind = shape.EnumKind
	case l.take("external"):
		kind = shape.ExternalKind
	}
	return shape.Type{Kind: kind, Name: l.ref()}
}

func (l *line) fieldAttributes(f *shape.Field) {
	f.JSONName = shape.DefaultJSONName(f.Name)
	if l.take("json=") {
		f.JSONName = l.quoted()
	}
	if l.take("default=") {
		f.Default = l.fieldDefault(f)
	}
	expanded := l.take("expanded")
	delimited := l.take("delimited")
	uncheckedUTF8 := l.take("unchecked-utf8")

	f.Packed = !expanded
	f.Delimited = delimited
	f.UncheckedUTF8 = uncheckedUTF8
	f.Normalize() // It clears the attributes that do not apply.
	if f.Expanded() != expanded || f.Delimited != delimited || f.UncheckedUTF8 != uncheckedUTF8 {
		l.fail("an attribute does not apply to a field of type %s", f.TypeText())
	}
}

func (l *line) fieldDefault(f *shape.Field) string {
	var text string
	switch f.Type.Kind {
	case shape.String, shape.Bytes, shape.ExternalKind:
		text = l.quoted()
	default:
		text = l.word()
		if text == "" {
			l.expected("a default value", text)
		}
	}
	canonical, ok := shape.CanonicalDefault(f.Type.Kind, text)
	if !ok || !f.Cardinality.Singular() {
		l.fail("%.60q is not a default for a field of type %s", text, f.TypeText())
	}
	return canonical
}

func (l *line) value() shape.Value {
	v := shape.Value{Number: l.number(), Name: l.identifier(), Pos: l.pos}
	for l.take("alias=") {
		v.Aliases = append(v.Aliases, l.identifier())
	}
	slices.Sort(v.Aliases)
	v.JSONName = v.Name
	if l.take("json=") {
		v.JSONName = l.quoted()
	}
	return v
}

func (l *line) except(number int32) shape.Except {
	var except shape.Except
	for l.take("except=") {
		if l.atQuote() {
			except.Spellings = append(except.Spellings, l.quoted())
			continue
		}
		except.Number = true
		if l.number() != number {
			l.fail("except= names a number other than %d", number)
		}
	}
	return except
}

func (l *line) acceptance() shape.Acceptance {
	a := shape.Acceptance{ID: l.word(), Rule: l.word(), Subject: l.ref(), Reason: l.quoted(), Package: l.pkg}
	if strings.Trim(a.ID, "0123456789abcdef") != "" {
		l.expected("a finding's ID", a.ID)
	}
	if !isHyphenatedName(a.Rule) {
		l.expected("a rule's name", a.Rule)
	}
	if l.take("before=") {
		a.Before = l.quoted()
	}
	if l.take("after=") {
		a.After = l.quoted()
	}
	return a
}
