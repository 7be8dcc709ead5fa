package parse

import (
	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/parser"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/seq"
	"github.com/bufbuild/protocompile/experimental/source"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Text reduces one .proto file, which need not be valid UTF-8. The result shares
// no memory with text, so the source and its syntax tree can be dropped.
func Text(path, text string) (*File, error) {
	short, whole, err := scan(path, text)
	if err != nil {
		return nil, err
	}
	if file, err := newTextReader(path, text, short).read(); err == nil {
		return file, nil
	}
	// The parser needs the line breaks to say well what is wrong, and where.
	return newTextReader(path, text, whole).read()
}

// scan enforces the limits, and returns the two forms in which the parser may be
// given a file. Both are respelled, and they read alike.
func scan(path, text string) (short, whole compacted, err error) {
	offset, err := checkBytes(text)
	if err == nil {
		whole.text = respell(text)
		short, offset, err = compact(whole.text)
	}
	if err != nil {
		start := newCursor(path, text)
		return short, whole, shape.Errorf(start.moveTo(offset), "%v", err)
	}
	return short, whole, nil
}

func newTextReader(path, text string, parsed compacted) *textReader {
	return &textReader{
		file:       &File{Path: path},
		mapEntries: map[shape.Name]*shape.Message{},
		text:       text,
		parsed:     parsed,
		cursor:     newCursor(path, text),
	}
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
	// mapEntries has the messages that are marked as a map's entry. They are no types of the file.
	mapEntries map[shape.Name]*shape.Message

	// text is the file, from which every name and value is taken.
	text string
	// parsed is what the parser is given of the file.
	parsed compacted
	cursor cursor
}

// at returns the position in the file of an offset in the parsed text.
func (r *textReader) at(offset int) shape.Pos { return r.cursor.moveTo(r.parsed.original(offset)) }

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

// declare returns the full name of something that holds others.
func (r *textReader) declare(outer shape.Name, path ast.Path) shape.Name {
	name := outer.Append(r.nameOf(path))
	if len(name) > shape.MaxNameLength {
		r.fail(path, "%v", shape.ErrLongName)
		return "_"
	}
	return name
}

func (r *textReader) readFile(tree *ast.File) {
	r.edition = descriptorpb.Edition_EDITION_PROTO2
	if syntax := tree.Syntax(); !syntax.IsZero() {
		edition, known := editions[r.stringValue(syntax.Value())]
		if !known {
			r.fail(syntax, "this syntax or edition is newer than wirefreeze reads: upgrade wirefreeze")
		}
		r.edition = edition
	}
	if pkg := tree.Package(); !pkg.IsZero() {
		r.file.Package = r.declare("", pkg.Path())
	}
	for decl := range tree.Imports() {
		if !decl.IsOption() {
			imported := Import{Path: r.stringValue(decl.ImportPath()), Public: decl.IsPublic(), Pos: r.pos(decl)}
			r.file.Imports = append(r.file.Imports, imported)
		}
	}
	options := r.bodyOptions(tree.Options())
	root := scope{r.file.Package, defaultFeatures(r.edition).with(options.features())}
	for decl := range seq.Values(tree.Decls()) {
		if def := decl.AsDef(); !def.IsZero() {
			r.readDefinition(root, def)
		}
	}
}
