package parse

import (
	"math"
	"strings"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/seq"
	"github.com/bufbuild/protocompile/experimental/token/keyword"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// readDefinition reads what may stand both in a file and in a message.
func (r *textReader) readDefinition(in scope, def ast.DeclDef) {
	switch def.Classify() {
	case ast.DefKindMessage:
		r.readMessage(in, def)
	case ast.DefKindEnum:
		r.readEnum(in, def)
	case ast.DefKindService:
		r.readService(in, def)
	case ast.DefKindExtend:
		r.readExtend(in, def)
	default:
	}
}

func (r *textReader) readExtend(in scope, def ast.DeclDef) {
	extendee := shape.Name(nameOf(def.Name()))
	for decl := range seq.Values(def.Body().Decls()) {
		if member := decl.AsDef(); isField(member) {
			f := r.readField(in, member, placement{isExtension: true})
			r.file.Extensions = append(r.file.Extensions, Extension{Extendee: extendee, Field: f})
		}
	}
}

func isField(def ast.DeclDef) bool {
	kind := def.Classify()
	return kind == ast.DefKindField || kind == ast.DefKindGroup
}

func (r *textReader) readMessage(outer scope, def ast.DeclDef) shape.Name {
	options := r.bodyOptions(def.Body().Options())
	m := &shape.Message{
		Name:       r.declare(outer.name, def.Name()),
		Package:    r.file.Package,
		MessageSet: options.messageSet,
		Pos:        r.start(def),
		Editions:   isEdition(r.edition),
	}
	r.file.Messages = append(r.file.Messages, m)
	in := scope{m.Name, outer.features.with(options.features)}
	allowed := shape.Range{Low: 1, High: shape.MaxFieldNumber}
	if m.MessageSet {
		allowed.High = shape.MaxMessageSetNumber
	}

	var reserved shape.Reserved
	var oneofs int32
	for decl := range seq.Values(def.Body().Decls()) {
		member := decl.AsDef()
		switch ranges := decl.AsRange(); {
		case !ranges.IsZero() && ranges.IsReserved():
			r.readRanges(ranges, allowed, &reserved)
		case !ranges.IsZero():
			var extensions shape.Reserved
			r.readRanges(ranges, allowed, &extensions)
			m.ExtensionRanges = append(m.ExtensionRanges, extensions.Numbers...)
		case isField(member):
			m.Fields = append(m.Fields, r.readField(in, member, placement{}))
		case member.Classify() == ast.DefKindOneof:
			oneofs++
			r.readOneof(in, member, m, oneofs)
		default:
			r.readDefinition(in, member)
		}
	}
	m.Reserved = shape.NewReserved(reserved.Numbers, reserved.Names)
	m.ExtensionRanges = shape.NewRanges(m.ExtensionRanges...)
	m.SortFields()
	return m.Name
}

// readOneof adds the fields of a oneof to m, with id as their Oneof.
func (r *textReader) readOneof(outer scope, def ast.DeclDef, m *shape.Message, id int32) {
	options := r.bodyOptions(def.Body().Options())
	in := scope{outer.name, outer.features.with(options.features)}
	for decl := range seq.Values(def.Body().Decls()) {
		if member := decl.AsDef(); isField(member) {
			m.Fields = append(m.Fields, r.readField(in, member, placement{oneof: id}))
		}
	}
}

// placement says what block a field stands in. It is zero for a message's own body.
type placement struct {
	oneof       int32
	isExtension bool
}

var labels = map[keyword.Keyword]shape.Cardinality{
	keyword.Optional: shape.Optional,
	keyword.Required: shape.Required,
	keyword.Repeated: shape.Repeated,
}

func (r *textReader) readField(in scope, def ast.DeclDef, place placement) shape.Field {
	f := shape.Field{Name: nameOf(def.Name()), Oneof: place.oneof, Pos: r.start(def)}
	f.Number = r.number(def.Value(), shape.Range{Low: 1, High: shape.MaxMessageSetNumber})
	typ := def.Type()
	if prefixed := typ.AsPrefixed(); !prefixed.IsZero() {
		f.Cardinality = labels[prefixed.Prefix()]
		typ = typ.RemovePrefixes()
	}
	options := r.compactOptions(def.Options())
	fs := in.features.with(options.features)
	if options.packed != nil {
		fs.packed = *options.packed
	}

	switch generic := typ.AsGeneric(); {
	case def.Classify() == ast.DefKindGroup:
		f.Type.Name = "." + r.readMessage(in, def)
		f.Name = strings.ToLower(f.Name)
		fs.delimited = true
	case !generic.IsZero():
		key, value := generic.AsMap()
		f.Cardinality = shape.Map
		f.Key = typeOf(key).Kind
		f.Type = typeOf(value)
	default:
		f.Type = typeOf(typ)
	}

	f.JSONName = shape.DefaultJSONName(f.Name)
	if place.isExtension {
		r.file.nameExtension(in, &f)
	} else if options.jsonName != nil {
		f.JSONName = *options.jsonName
	}
	fs.applyTo(&f)
	if !options.defaultValue.IsZero() {
		f.Default = r.defaultValue(&f, options.defaultValue)
	}
	return f
}

func typeOf(typ ast.TypeAny) shape.Type {
	name := typ.AsPath().Canonicalized()
	if kind, ok := shape.ScalarKind(name); ok {
		return shape.Type{Kind: kind}
	}
	return shape.Type{Name: shape.Name(strings.Clone(name))}
}

var anyInt32 = shape.Range{Low: math.MinInt32, High: math.MaxInt32}

func (r *textReader) readEnum(outer scope, def ast.DeclDef) {
	options := r.bodyOptions(def.Body().Options())
	b := enumBuilder{allowAlias: options.allowAlias}
	b.enum = &shape.Enum{
		Name:     r.declare(outer.name, def.Name()),
		Package:  r.file.Package,
		Closed:   outer.features.with(options.features).closedEnums,
		Pos:      r.start(def),
		Editions: isEdition(r.edition),
	}
	var reserved shape.Reserved
	for decl := range seq.Values(def.Body().Decls()) {
		if ranges := decl.AsRange(); !ranges.IsZero() {
			r.readRanges(ranges, anyInt32, &reserved)
		} else if value := decl.AsDef(); value.Classify() == ast.DefKindEnumValue {
			pos := r.start(value)
			number := r.number(value.Value(), anyInt32)
			jsonName := r.compactOptions(value.Options()).enumJSON
			b.add(nameOf(value.Name()), number, jsonName, pos)
		}
	}
	e, err := b.finish(reserved)
	r.file.Enums = append(r.file.Enums, e)
	if r.err == nil {
		r.err = err
	}
}

func (r *textReader) readRanges(decl ast.DeclRange, allowed shape.Range, into *shape.Reserved) {
	for expr := range seq.Values(decl.Ranges()) {
		switch {
		case expr.Kind() == ast.ExprKindPath:
			into.Names = append(into.Names, nameOf(expr.AsPath().Path))
		case isString(expr):
			into.Names = append(into.Names, r.stringValue(expr))
		case expr.Kind() == ast.ExprKindRange:
			start, end := expr.AsRange().Bounds()
			span := shape.Range{Low: r.number(start, allowed), High: allowed.High}
			if identifier(end) != "max" {
				span.High = r.number(end, allowed)
			}
			if span.High < span.Low {
				r.fail(expr, "the range ends before it starts")
			}
			into.Numbers = append(into.Numbers, span)
		default:
			n := r.number(expr, allowed)
			into.Numbers = append(into.Numbers, shape.Range{Low: n, High: n})
		}
	}
}

func (r *textReader) readService(in scope, def ast.DeclDef) {
	service := Service{Name: r.declare(in.name, def.Name()), Pos: r.start(def)}
	for decl := range seq.Values(def.Body().Decls()) {
		if method := decl.AsDef(); method.Classify() == ast.DefKindMethod {
			rpc := shape.RPC{Name: service.Name.Append(nameOf(method.Name())), Pos: r.start(method)}
			rpc.Request = payloadOf(method.Signature().Inputs())
			rpc.Response = payloadOf(method.Signature().Outputs())
			if body := method.Body(); !body.IsZero() {
				rpc.Idempotency = r.bodyOptions(body.Options()).idempotency
			}
			service.RPCs = append(service.RPCs, rpc)
		}
	}
	r.file.Services = append(r.file.Services, service)
}

func payloadOf(types ast.TypeList) shape.Payload {
	typ := types.At(0)
	return shape.Payload{
		Message: shape.Name(nameOf(typ.RemovePrefixes().AsPath().Path)),
		Stream:  typ.Kind() == ast.TypeKindPrefixed,
	}
}
