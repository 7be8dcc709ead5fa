package lockfile

import (
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file holds the grammar of the facts that have more than a few words.

func (l *line) rpc() *shape.RPC {
	r := &shape.RPC{Name: l.declared(), Pos: l.pos}
	if r.Package() != l.pkg || r.Service() == "" {
		l.fail("expected Service.Method, found %s", r.Name)
	}
	r.Request = l.payload()
	l.expect("returns")
	r.Response = l.payload()
	for _, level := range []shape.Idempotency{shape.NoSideEffects, shape.Idempotent} {
		if r.Idempotency == shape.IdempotencyUnknown && l.take(idempotencyWords[level]) {
			r.Idempotency = level
		}
	}
	return r
}

func (l *line) payload() shape.Payload {
	l.expect("(")
	p := shape.Payload{Stream: l.take("stream"), Message: l.ref()}
	l.expect(")")
	return p
}

func (l *line) field() shape.Field {
	f := shape.Field{Number: l.number(), Pos: l.pos}
	if strings.HasPrefix(l.peek(), "[") {
		f.Name, f.Package = l.word(), l.pkg
		if !strings.HasSuffix(f.Name, "]") || !isDottedName(string(f.FullName(""))) {
			l.expected("an extension's name in brackets", f.Name)
		} else if _, ok := f.FullName("").Within(l.pkg); !ok {
			l.fail("%s is not in package %s", f.Name, l.pkg)
		}
	} else {
		f.Name = l.identifier()
	}
	if f.Number < 1 || f.Number > shape.MaxFieldNumber && !f.IsExtension() {
		l.fail("%d is not a field number", f.Number)
	}
	l.fieldType(&f)

	f.JSONName = shape.DefaultJSONName(f.Name)
	if l.take("json=") {
		f.JSONName = l.quoted()
	}
	if l.take("default=") {
		l.fieldDefault(&f)
	}
	expanded := l.take("expanded")
	f.Packed, f.Delimited, f.UncheckedUTF8 = !expanded, l.take("delimited"), l.take("unchecked-utf8")
	written := f
	f.Normalize()
	if expanded != f.Expanded() || written.Delimited != f.Delimited || written.UncheckedUTF8 != f.UncheckedUTF8 {
		l.fail("an attribute does not apply to a field of type %s", f.TypeText())
	}
	return f
}

func (l *line) fieldType(f *shape.Field) {
	switch {
	case l.take("optional"):
		f.Cardinality = shape.Optional
	case l.take("required"):
		f.Cardinality = shape.Required
	case l.take("repeated"):
		f.Cardinality = shape.Repeated
	case l.take("map"):
		word := l.word()
		f.Cardinality = shape.Map
		if f.Key, _ = shape.ScalarKind(word); !f.Key.IsMapKey() {
			l.expected("the type of a map key", word)
		}
	}
	switch scalar, isScalar := shape.ScalarKind(l.peek()); {
	case isScalar:
		l.word()
		f.Type.Kind = scalar
	case l.take("enum"):
		f.Type = shape.Type{Kind: shape.EnumKind, Name: l.ref()}
	case l.take("external"):
		f.Type = shape.Type{Kind: shape.ExternalKind, Name: l.ref()}
	default:
		f.Type = shape.Type{Kind: shape.MessageKind, Name: l.ref()}
	}
}

func (l *line) fieldDefault(f *shape.Field) {
	var text string
	switch f.Type.Kind {
	case shape.String, shape.Bytes, shape.ExternalKind:
		text = l.quoted()
	default:
		if text = l.word(); text == "" {
			l.expected("a default value", text)
		}
	}
	var ok bool
	if f.Default, ok = shape.CanonicalDefault(f.Type.Kind, text); !ok || !f.Cardinality.Singular() {
		l.fail("%.60q is not a default for a field of type %s", text, f.TypeText())
	}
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
		} else if except.Number = true; l.number() != number {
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
	if !isDottedName(strings.ReplaceAll(a.Rule, "-", "_")) {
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
