// Package parse reduces .proto text or descriptors to a wire shape.
//
// It works in two steps. Each file is first reduced by itself, in parallel, to
// a File: its declarations with features resolved and type names as written.
// Compile then resolves the names across files.
package parse

import "github.com/wirefreeze/wirefreeze/internal/shape"

// File is the wire facts of one source file. It depends on no other file, and
// nothing changes it once it is built.
//
// A field of a named type has a zero Type.Kind and the name as written. Its
// Default, if any, is the name of an enum value.
type File struct {
	Path       string
	Package    shape.Name
	Imports    []Import
	Messages   []*shape.Message
	Enums      []Enum
	Extensions []Extension
	Services   []Service
	// Facts has an entry, even an empty one, for each family that the file was
	// read for. The facts' positions lie in this file.
	Facts map[shape.Family][]shape.Fact
}

// unresolved is the Kind of a named type, until linking finds what the name means.
const unresolved shape.Kind = 0

// Import is an import that can supply types; "import option" cannot.
type Import struct {
	Path   string
	Public bool
	Pos    shape.Pos
}

// Enum is an enum with the one effect that declaration order has.
type Enum struct {
	*shape.Enum
	// First is the number of the value declared first, which a field reads as
	// if it is unset and names no default.
	First int32
}

// Extension is a field in an extend block.
type Extension struct {
	Extendee shape.Name
	Field    shape.Field
}

// nameExtension turns a field that is declared in a scope of f into an extension.
func (f *File) nameExtension(in scope, field *shape.Field) {
	field.Name = shape.ExtensionName(in.name.Append(field.Name))
	field.JSONName = field.Name
	field.Package = f.Package
}

// Service holds rpcs whose message names are as written.
type Service struct {
	Name shape.Name
	RPCs []shape.RPC
	Pos  shape.Pos
}
