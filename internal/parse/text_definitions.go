package parse

import (
	"slices"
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
	extendee := shape.Name(r.nameOf(def.Name()))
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
	if options.mapEntry {
		r.mapEntries[m.Name] = m
	} else {
		r.file.Messages = append(r.file.Messages, m)
	}
	in := scope{m.Name, outer.features.with(options.features())}
	reservedLimits, extensionLimits := messageLimits(&options)

	var reserved shape.Reserved
	var oneofs int32
	for decl := range seq.Values(def.Body().Decls()) {
		member := decl.AsDef()
		switch ranges := decl.AsRange(); {
		case !ranges.IsZero() && ranges.IsReserved():
			r.readRanges(ranges, reservedLimits, &reserved)
		case !ranges.IsZero():
			var extensions shape.Reserved
			r.readRanges(ranges, extensionLimits, &extensions)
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
	r.foldMapEntries(m)
	return m.Name
}

// foldMapEntries makes a map of each field that repeats a map entry which m spells out.
func (r *textReader) foldMapEntries(m *shape.Message) {
	if len(r.mapEntries) == 0 {
		return
	}
	for i := range m.Fields {
		f := &m.Fields[i]
		entry := r.mapEntries[m.Name.Append(f.Type.Name.Short())]
		if entry == nil || len(entry.Fields) != 2 || f.Cardinality != shape.Repeated {
			continue
		}
		if slices.Contains(candidates(m.Name, f.Type.Name), entry.Name) {
			f.Cardinality = shape.Map
			f.Key = entry.Fields[0].Type.Kind
			f.Type = entry.Fields[1].Type
		}
	}
}

// readOneof adds the fields of a oneof to m, with id as their Oneof.
func (r *textReader) readOneof(outer scope, def ast.DeclDef, m *shape.Message, id int32) {
	options := r.bodyOptions(def.Body().Options())
	in := scope{outer.name, outer.features.with(options.features())}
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
	f := shape.Field{Name: r.nameOf(def.Name()), Oneof: place.oneof, Pos: r.start(def)}
	f.Number = r.number(def.Value(), anyFieldNumber)
	typ := def.Type()
	if prefixed := typ.AsPrefixed(); !prefixed.IsZero() {
		f.Cardinality = labels[prefixed.Prefix()]
		typ = typ.RemovePrefixes()
	}
	options := r.compactOptions(def.Options())
	fs := in.features.with(options.features())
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
		f.Key = r.typeOf(key).Kind
		f.Type = r.typeOf(value)
	default:
		f.Type = r.typeOf(typ)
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

func (r *textReader) typeOf(typ ast.TypeAny) shape.Type {
	name := withoutBlanks(r.written(typ.AsPath().Path))
	if kind, ok := shape.ScalarKind(name); ok {
		return shape.Type{Kind: kind}
	}
	return shape.Type{Name: shape.Name(strings.Clone(name))}
}

func (r *textReader) readEnum(outer scope, def ast.DeclDef) {
	options := r.bodyOptions(def.Body().Options())
	b := enumBuilder{allowAlias: options.allowAlias}
	b.enum = &shape.Enum{
		Name:     r.declare(outer.name, def.Name()),
		Package:  r.file.Package,
		Closed:   outer.features.with(options.features()).closedEnums,
		Pos:      r.start(def),
		Editions: isEdition(r.edition),
	}
	var reserved shape.Reserved
	for decl := range seq.Values(def.Body().Decls()) {
		if ranges := decl.AsRange(); !ranges.IsZero() {
			r.readRanges(ranges, enumLimits, &reserved)
		} else if value := decl.AsDef(); value.Classify() == ast.DefKindEnumValue {
			pos := r.start(value)
			number := r.number(value.Value(), anyInt32)
			jsonName := r.compactOptions(value.Options()).enumJSON
			b.add(r.nameOf(value.Name()), number, jsonName, pos)
		}
	}
	e, err := b.finish(reserved)
	r.file.Enums = append(r.file.Enums, e)
	if r.err == nil {
		r.err = err
	}
}

func (r *textReader) readService(in scope, def ast.DeclDef) {
	service := Service{Name: r.declare(in.name, def.Name()), Pos: r.start(def)}
	for decl := range seq.Values(def.Body().Decls()) {
		if method := decl.AsDef(); method.Classify() == ast.DefKindMethod {
			rpc := shape.RPC{Name: service.Name.Append(r.nameOf(method.Name())), Pos: r.start(method)}
			rpc.Request = r.payloadOf(method.Signature().Inputs())
			rpc.Response = r.payloadOf(method.Signature().Outputs())
			if body := method.Body(); !body.IsZero() {
				rpc.Idempotency = r.bodyOptions(body.Options()).idempotency
			}
			service.RPCs = append(service.RPCs, rpc)
		}
	}
	r.file.Services = append(r.file.Services, service)
}

func (r *textReader) payloadOf(types ast.TypeList) shape.Payload {
	typ := types.At(0)
	return shape.Payload{
		Message: shape.Name(r.nameOf(typ.RemovePrefixes().AsPath().Path)),
		Stream:  typ.Kind() == ast.TypeKindPrefixed,
	}
}
