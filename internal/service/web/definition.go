package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// The most characters that are shown of a text.
const (
	nameLength       = 120
	factLength       = 300
	notesLength      = 160
	linkedNameLength = 400
)

// definition is a stretch of an entry, ready to show.
type definition struct {
	Kind, Name, Package, Href string
	Tags                      []string
	IsService                 bool
	Rows                      []row
	Numbers                   []numberRun
	ReservedNames             string
}

// row is an rpc, a field, an enum value or a fact.
type row struct {
	// Fact is set for a fact, and then nothing else is.
	Fact *factView

	Name    string
	Retired bool

	// These are for an rpc.
	Request, Response typeRef
	Tags              []string

	// These are for a field or a value.
	Number int32
	Type   typeRef
	Notes  string
}

// typeRef is a type's name, with a link if the revision defines it.
type typeRef struct{ Before, Name, Href, After string }

func (p revisionPage) ref(name, from shape.Name) typeRef {
	local, _ := name.Within(from)
	ref := typeRef{Name: html.Clip(nameLength, local)}
	if isLiveType(p.Shape, name) && len(name) < linkedNameLength {
		ref.Href = p.linkTo(name)
	}
	return ref
}

func (p revisionPage) linkTo(name shape.Name) string {
	return address{Path: p.At.Path}.With("name", fmt.Sprintf("%.*s", linkedNameLength, name))
}

// tagsIf returns, in order, the tags that apply.
func tagsIf(candidates map[string]bool) (tags []string) {
	for tag, applies := range candidates {
		if applies {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return tags
}

func (p revisionPage) define(s stretch) definition {
	var d definition
	switch s.kind {
	case packageEntry:
		d = definition{Kind: "package"}
	case serviceEntry:
		d = definition{Kind: "service", IsService: true, Rows: p.rpcRows(s.entry)}
	case typeEntry:
		d = p.defineType(s.entry)
	}
	d.Name = cmp.Or(p.ref(s.name, s.pkg).Name, "(unnamed)")
	d.Package = html.Clip(nameLength, string(s.pkg))
	d.Href = p.linkTo(s.name)
	d.Rows = withFacts(s.entry, d.Rows)[s.start:s.end]
	if s.start > 0 && !d.IsService {
		d.Tags = append(d.Tags, "continued")
		d.Numbers = nil
		d.ReservedNames = ""
	}
	return d
}

func (p revisionPage) defineType(e *entry) definition {
	d := definition{Kind: "deleted type"}
	if e.name.IsPlace() {
		d.Kind = "earlier types of"
	}
	var numbers numberSpace
	var reserved shape.Reserved
	if message := p.Shape.Messages[e.name]; message != nil {
		d.Kind = "message"
		d.Tags = tagsIf(map[string]bool{
			"imported":            message.Origin == shape.Imported,
			"known by name alone": message.Origin == shape.External,
			"MessageSet":          message.MessageSet,
		})
		for i := range message.Fields {
			d.Rows = append(d.Rows, p.fieldRow(&message.Fields[i], e.pkg))
		}
		reserved = message.Reserved
		numbers = numberSpace{extensions: message.ExtensionRanges, startsAtOne: true}
	} else if enum := p.Shape.Enums[e.name]; enum != nil {
		d.Kind = "enum"
		d.Tags = tagsIf(map[string]bool{"imported": enum.Origin == shape.Imported, "closed": enum.Closed})
		for i := range enum.Values {
			d.Rows = append(d.Rows, valueRow(&enum.Values[i]))
		}
		reserved = enum.Reserved
	}
	d.Rows = append(d.Rows, p.retiredRows(e.name, e.pkg)...)
	slices.SortStableFunc(d.Rows, func(a, b row) int { return cmp.Compare(a.Number, b.Number) })
	numbers.reserved = reserved.Numbers
	// A number that one of the type's places remembers is not free either.
	claimed := slices.Clone(d.Rows)
	for _, place := range p.placesByType[e.name] {
		claimed = append(claimed, p.retiredRows(place, e.pkg)...)
	}
	d.Numbers = numbers.runs(claimed)
	d.ReservedNames = html.Clip(400, strings.Join(reserved.Names, ", "))
	return d
}

func (p revisionPage) retiredRows(owner, pkg shape.Name) (rows []row) {
	memory := p.Shape.MemoryOf(owner)
	for i := range memory.Fields {
		rows = append(rows, p.fieldRow(&memory.Fields[i].Field, pkg))
	}
	for i := range memory.Values {
		rows = append(rows, valueRow(&memory.Values[i].Value))
	}
	for i := range rows {
		rows[i].Retired = true
	}
	return rows
}

func (p revisionPage) rpcRows(e *entry) (rows []row) {
	slices.SortFunc(e.rpcs, func(a, b *shape.RPC) int { return cmp.Compare(a.Name, b.Name) })
	for _, rpc := range e.rpcs {
		rows = append(rows, row{
			Name:     rpc.Name.Short(),
			Retired:  p.Shape.RPCs[rpc.Name] == nil,
			Request:  p.payloadRef(rpc.Request, e.pkg),
			Response: p.payloadRef(rpc.Response, e.pkg),
			Tags: tagsIf(map[string]bool{
				"no side effects": rpc.Idempotency == shape.NoSideEffects,
				"idempotent":      rpc.Idempotency == shape.Idempotent,
			}),
		})
	}
	return rows
}

func (p revisionPage) payloadRef(payload shape.Payload, pkg shape.Name) typeRef {
	ref := p.ref(payload.Message, pkg)
	if payload.Stream {
		ref.Before = "stream "
	}
	return ref
}

func (p revisionPage) fieldRow(f *shape.Field, pkg shape.Name) row {
	ref := typeRef{Name: f.Type.Kind.String()}
	if f.Type.Name != "" {
		ref = p.ref(f.Type.Name, pkg)
	}
	// The type stands last in its spelling, but for a map's closing bracket.
	spelling := f.TypeText()
	start := strings.LastIndex(spelling, f.Type.String())
	ref.Before = spelling[:start]
	ref.After = spelling[start+len(f.Type.String()):]

	notes := f.Options()
	if f.Oneof != 0 {
		notes = append(notes, fmt.Sprint("oneof ", f.Oneof))
	}
	return row{Number: f.Number, Name: f.Name, Type: ref, Notes: joinNotes(notes)}
}

func valueRow(v *shape.Value) row {
	var notes []string
	for _, alias := range v.Aliases {
		notes = append(notes, "alias "+alias)
	}
	if v.JSONName != v.Name {
		notes = append(notes, "json = "+strconv.Quote(v.JSONName))
	}
	return row{Number: v.Number, Name: v.Name, Notes: joinNotes(notes)}
}

func joinNotes(notes []string) string { return html.Clip(notesLength, strings.Join(notes, ", ")) }
