package parse

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/parser"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/seq"
	"github.com/bufbuild/protocompile/experimental/source"
	"github.com/bufbuild/protocompile/experimental/token/keyword"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Text reduces one .proto file. The result shares no memory with text, so the
// source and its syntax tree can be dropped.
func Text(path, text string) (*File, error) {
	short, offset, err := compact(text)
	if err != nil {
		return nil, shape.Errorf(newTextReader(path, text, compacted{}).at(offset), "%v", err)
	}
	if file, err := newTextReader(path, text, short).read(); err == nil {
		return file, nil
	}
	// The parser goes by line breaks to say what is wrong, and where.
	return newTextReader(path, text, compacted{text: text}).read()
}

func newTextReader(path, text string, parsed compacted) *textReader {
	return &textReader{file: &File{Path: path}, text: text, parsed: parsed, cursor: shape.Pos{File: path, Line: 1, Column: 1}}
}

func (r *textReader) read() (*File, error) {
	path := r.file.Path
	diagnostics := report.Report{Options: report.Options{SuppressWarnings: true}}
	// The parser reports a stray character only once something follows it.
	terminated := source.NewFile(path, r.parsed.text+"\n")
	tree, _ := parser.Parse(path, terminated, &diagnostics) // Its second result counts warnings as errors.
	if err := r.firstError(diagnostics.Diagnostics); err != nil {
		return nil, err
	}
	r.readFile(tree)
	if r.err != nil {
		return nil, r.err
	}
	if err := r.file.validate(); err != nil {
		return nil, err
	}
	return r.file, nil
}

// textReader walks a syntax tree that parsed without error.
type textReader struct {
	file    *File
	edition descriptorpb.Edition
	err     error

	// text is the file, and parsed what the parser is given of it.
	text   string
	parsed compacted
	offset int
	cursor shape.Pos
}

// scope is where a declaration stands.
type scope struct {
	name     shape.Name
	features features
}

// firstError picks the earliest error; later ones are mostly its echoes.
func (r *textReader) firstError(diagnostics []report.Diagnostic) error {
	var first *report.Diagnostic
	for i := range diagnostics {
		d := &diagnostics[i]
		if d.Level() <= report.Error && (first == nil || d.Primary().Start < first.Primary().Start) {
			first = d
		}
	}
	if first == nil {
		return nil
	}
	return shape.Errorf(r.at(first.Primary().Start), "syntax error: %s%s", first.Message(), expectation(first))
}

// expectation returns what the parser wanted instead, or "". That is kept in a
// label on the source, which only the diagnostic's proto form gives away.
func expectation(d *report.Diagnostic) string {
	list := func(m protoreflect.Message, name protoreflect.Name) protoreflect.List {
		return m.Get(m.Descriptor().Fields().ByName(name)).List()
	}
	whole := (&report.Report{Diagnostics: []report.Diagnostic{*d}}).ToProto().ProtoReflect()
	labels := list(list(whole, "diagnostics").Get(0).Message(), "annotations")
	for i := range labels.Len() {
		label := labels.Get(i).Message()
		if text := label.Get(label.Descriptor().Fields().ByName("message")).String(); strings.HasPrefix(text, "expected ") {
			return ", " + text
		}
	}
	return ""
}

// at returns the position of an offset in the parsed text. It moves from the last
// one asked for, so a walk through the file reads the text once.
func (r *textReader) at(offset int) shape.Pos {
	offset = min(r.parsed.original(offset), len(r.text))
	if offset < r.offset {
		back := r.text[offset:r.offset]
		if lines := strings.Count(back, "\n"); lines > 0 {
			r.cursor.Line -= int32(lines)
			r.cursor.Column, r.offset = 1, strings.LastIndexByte(r.text[:offset], '\n')+1
		} else {
			r.cursor.Column, r.offset = r.cursor.Column-int32(utf8.RuneCountInString(back)), offset
		}
	}
	passed := r.text[r.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.cursor.Line += int32(strings.Count(passed, "\n"))
		r.cursor.Column, passed = 1, passed[last+1:]
	}
	r.cursor.Column += int32(utf8.RuneCountInString(passed))
	r.offset = offset
	return r.cursor
}

func (r *textReader) pos(node source.Spanner) shape.Pos { return r.at(node.Span().Start) }

// start is pos for a definition, without measuring all of it.
func (r *textReader) start(def ast.DeclDef) shape.Pos {
	if def.Type().IsZero() {
		return r.pos(def.Name())
	}
	return r.pos(def.Type())
}

func (r *textReader) fail(node source.Spanner, format string, args ...any) {
	if r.err == nil {
		r.err = shape.Errorf(r.pos(node), format, args...)
	}
}

func nameOf(path ast.Path) string { return strings.Clone(path.Canonicalized()) }

// declare returns the full name of something that holds others.
func (r *textReader) declare(outer shape.Name, path ast.Path) shape.Name {
	name := outer.Append(nameOf(path))
	if len(name) > shape.MaxNameLength {
		r.fail(path, "%v", shape.ErrLongName)
		return "_"
	}
	return name
}

func (r *textReader) readFile(tree *ast.File) {
	r.edition = descriptorpb.Edition_EDITION_PROTO2
	if syntax := tree.Syntax(); !syntax.IsZero() {
		var known bool
		if r.edition, known = editions[r.stringValue(syntax.Value())]; !known {
			r.fail(syntax, "this syntax or edition is newer than wirefreeze reads: upgrade wirefreeze")
		}
	}
	if pkg := tree.Package(); !pkg.IsZero() {
		r.file.Package = r.declare("", pkg.Path())
	}
	for decl := range tree.Imports() {
		if !decl.IsOption() {
			r.file.Imports = append(r.file.Imports, Import{r.stringValue(decl.ImportPath()), decl.IsPublic(), r.pos(decl)})
		}
	}
	root := scope{r.file.Package, defaultFeatures(r.edition).with(r.bodyOptions(tree.Options()).features)}
	for decl := range seq.Values(tree.Decls()) {
		if def := decl.AsDef(); !def.IsZero() {
			r.readDefinition(root, def)
		}
	}
}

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
		extendee := shape.Name(nameOf(def.Name()))
		for decl := range seq.Values(def.Body().Decls()) {
			if member := decl.AsDef(); isField(member) {
				r.file.Extensions = append(r.file.Extensions, Extension{extendee, r.readField(in, member, 0, true)})
			}
		}
	default:
	}
}

func isField(def ast.DeclDef) bool {
	kind := def.Classify()
	return kind == ast.DefKindField || kind == ast.DefKindGroup
}

func (r *textReader) readMessage(outer scope, def ast.DeclDef) shape.Name {
	options := r.bodyOptions(def.Body().Options())
	m := &shape.Message{
		Name: r.declare(outer.name, def.Name()), Package: r.file.Package, MessageSet: options.messageSet,
		Pos: r.start(def), Editions: r.edition >= descriptorpb.Edition_EDITION_2023,
	}
	r.file.Messages = append(r.file.Messages, m)
	in := scope{m.Name, outer.features.with(options.features)}
	limit := int32(shape.MaxFieldNumber)
	if m.MessageSet {
		limit = shape.MaxMessageSetNumber
	}

	var reserved shape.Reserved
	var oneofs int32
	for decl := range seq.Values(def.Body().Decls()) {
		member := decl.AsDef()
		switch ranges := decl.AsRange(); {
		case !ranges.IsZero() && ranges.IsReserved():
			r.readRanges(ranges, shape.Range{Low: 1, High: limit}, &reserved)
		case !ranges.IsZero():
			var extensions shape.Reserved
			r.readRanges(ranges, shape.Range{Low: 1, High: limit}, &extensions)
			m.ExtensionRanges = append(m.ExtensionRanges, extensions.Numbers...)
		case isField(member):
			m.Fields = append(m.Fields, r.readField(in, member, 0, false))
		case member.Classify() == ast.DefKindOneof:
			oneofs++
			inOneof := scope{in.name, in.features.with(r.bodyOptions(member.Body().Options()).features)}
			for decl := range seq.Values(member.Body().Decls()) {
				if choice := decl.AsDef(); isField(choice) {
					m.Fields = append(m.Fields, r.readField(inOneof, choice, oneofs, false))
				}
			}
		default:
			r.readDefinition(in, member)
		}
	}
	m.Reserved = shape.NewReserved(reserved.Numbers, reserved.Names)
	m.ExtensionRanges = shape.NewRanges(m.ExtensionRanges...)
	m.SortFields()
	return m.Name
}

var labels = map[keyword.Keyword]shape.Cardinality{
	keyword.Optional: shape.Optional,
	keyword.Required: shape.Required,
	keyword.Repeated: shape.Repeated,
}

func (r *textReader) readField(in scope, def ast.DeclDef, oneof int32, isExtension bool) shape.Field {
	f := shape.Field{Name: nameOf(def.Name()), Oneof: oneof, Pos: r.start(def)}
	f.Number = r.number(def.Value(), shape.Range{Low: 1, High: shape.MaxMessageSetNumber})
	typ := def.Type()
	if prefixed := typ.AsPrefixed(); !prefixed.IsZero() {
		f.Cardinality, typ = labels[prefixed.Prefix()], typ.RemovePrefixes()
	}
	options := r.compactOptions(def.Options())
	fs := in.features.with(options.features)
	if options.packed != nil {
		fs.packed = *options.packed
	}

	switch generic := typ.AsGeneric(); {
	case def.Classify() == ast.DefKindGroup:
		f.Type.Name = "." + r.readMessage(in, def)
		f.Name, fs.delimited = strings.ToLower(f.Name), true
	case !generic.IsZero():
		key, value := generic.AsMap()
		f.Cardinality, f.Key, f.Type = shape.Map, typeOf(key).Kind, typeOf(value)
	default:
		f.Type = typeOf(typ)
	}

	f.JSONName = shape.DefaultJSONName(f.Name)
	if isExtension {
		f.Name, f.Package = shape.ExtensionName(in.name.Append(f.Name)), r.file.Package
		f.JSONName = f.Name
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
	b := enumBuilder{allowAlias: options.allowAlias, enum: &shape.Enum{
		Name: r.declare(outer.name, def.Name()), Package: r.file.Package,
		Closed: outer.features.with(options.features).closedEnums,
		Pos:    r.start(def), Editions: r.edition >= descriptorpb.Edition_EDITION_2023,
	}}
	var reserved shape.Reserved
	for decl := range seq.Values(def.Body().Decls()) {
		if ranges := decl.AsRange(); !ranges.IsZero() {
			r.readRanges(ranges, anyInt32, &reserved)
		} else if value := decl.AsDef(); value.Classify() == ast.DefKindEnumValue {
			pos := r.start(value)
			b.add(nameOf(value.Name()), r.number(value.Value(), anyInt32), r.compactOptions(value.Options()).enumJSON, pos)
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
			rpc.Request, rpc.Response = payloadOf(method.Signature().Inputs()), payloadOf(method.Signature().Outputs())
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
