// Package lockfile turns a contract into frozen text and back, and keeps that
// text in a folder. docs/frozen-format.md describes the format.
package lockfile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Version is the format that Format writes, and the newest that Parse reads.
const Version = 1

// Texts holds the frozen text of each package.
type Texts map[shape.Name]string

// Join returns all the texts as one, in package order.
func (t Texts) Join() string {
	parts := make([]string, 0, len(t))
	for _, pkg := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, t[pkg])
	}
	return strings.Join(parts, "\n")
}

// Format returns the frozen text of every package that has a fact. Equal
// contracts give equal bytes.
func Format(c *shape.Contract) Texts { return writers{byPackage: map[shape.Name]*writer{}}.contract(c) }

type writers struct {
	byPackage map[shape.Name]*writer
	located   bool
}

func (ws writers) contract(c *shape.Contract) Texts {
	ws.rpcs(c)
	names := slices.Collect(maps.Keys(c.Messages))
	names = slices.AppendSeq(names, maps.Keys(c.Enums))
	names = slices.AppendSeq(names, maps.Keys(c.Retired))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if m := c.Messages[name]; m != nil {
			ws.message(m)
		}
		if e := c.Enums[name]; e != nil {
			ws.of(e.Package, name).enum(e)
		}
		if memory := c.Retired[name]; memory != nil {
			ws.memory(name, memory)
		}
	}
	ws.acceptances(c.Accepted)

	texts := make(Texts, len(ws.byPackage))
	for pkg, w := range ws.byPackage {
		texts[pkg] = w.String()
	}
	return texts
}

// writer builds the text of one package.
type writer struct {
	strings.Builder
	pkg   shape.Name
	block shape.Name
	// located is set for FormatLocated; file and editions are as last written.
	located, editions bool
	file              string
}

// of returns the writer of a package, after a blank line if a new block starts.
// The blank lines also keep edits to neighbouring blocks from conflicting in git.
func (ws writers) of(pkg, block shape.Name) *writer {
	w := ws.byPackage[pkg]
	if w == nil {
		w = &writer{pkg: pkg, located: ws.located}
		ws.byPackage[pkg] = w
		w.line("wirefreeze", strconv.Itoa(Version))
		w.line("package", string(pkg))
	}
	if w.block != block {
		w.block = block
		w.WriteByte('\n')
	}
	return w
}

func (ws writers) rpcs(c *shape.Contract) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.RPCs)), maps.Keys(c.RetiredRPCs))
	slices.Sort(names)
	for _, name := range names {
		keyword, r := "rpc", c.RPCs[name]
		if r == nil {
			keyword, r = "retired-rpc", c.RetiredRPCs[name]
		}
		w := ws.of(r.Package(), r.Service())
		w.locate(r.Pos, false)
		w.line(keyword, w.local(name)+w.payload(r.Request), "returns", w.payload(r.Response), idempotencyWords[r.Idempotency])
	}
}

var idempotencyWords = []string{shape.NoSideEffects: "no-side-effects", shape.Idempotent: "idempotent"}

func (ws writers) message(m *shape.Message) {
	if m.Origin != shape.External {
		ws.of(m.Package, m.Name).message(m)
	}
	for i := range m.Fields {
		if f := &m.Fields[i]; f.IsExtension() {
			w := ws.of(f.Package, m.Name)
			w.field("extension", m.Name, f)
			w.end()
		}
	}
}

func (ws writers) memory(owner shape.Name, memory *shape.Memory) {
	for i := range memory.Fields {
		f := &memory.Fields[i]
		w := ws.of(f.Home(memory.Package), owner)
		w.field("retired", owner, &f.Field)
		w.except(f.Number, f.Except)
	}
	for i := range memory.Values {
		v := &memory.Values[i]
		w := ws.of(memory.Package, owner)
		w.value("retired-value", owner, &v.Value)
		w.except(v.Number, v.Except)
	}
}

func (ws writers) acceptances(accepted []shape.Acceptance) {
	// Sorting by subject spreads out the lines that branches add. The sort is
	// stable, so the acceptances of one subject stay in the order of events.
	accepted = slices.Clone(accepted)
	slices.SortStableFunc(accepted, func(a, b shape.Acceptance) int { return cmp.Compare(a.Subject, b.Subject) })
	for _, a := range accepted {
		w := ws.of(a.Package, "(accepted)")
		w.line("accepted", a.ID, a.Rule, w.ref(a.Subject), strconv.Quote(a.Reason),
			when(a.Before != "", "before="+strconv.Quote(a.Before)), when(a.After != "", "after="+strconv.Quote(a.After)))
	}
}

func (w *writer) message(m *shape.Message) {
	name := w.ref(m.Name)
	w.locate(m.Pos, m.Editions)
	w.line("message", name, when(m.Origin == shape.Imported, "imported"), when(m.MessageSet, "message-set"))
	oneofs := map[int32][]string{}
	for i := range m.Fields {
		f := &m.Fields[i]
		if f.IsExtension() {
			continue
		}
		w.field("field", m.Name, f)
		w.end()
		if f.Oneof != 0 {
			oneofs[f.Oneof] = append(oneofs[f.Oneof], f.Name)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(oneofs)) {
		w.line("oneof", name, strings.Join(oneofs[id], " "))
	}
	for _, r := range m.ExtensionRanges {
		w.line("extensions", name, r.String())
	}
	w.reserved(name, m.Reserved)
}

func (w *writer) enum(e *shape.Enum) {
	name := w.ref(e.Name)
	w.locate(e.Pos, e.Editions)
	w.line("enum", name, when(e.Origin == shape.Imported, "imported"), when(e.Closed, "closed"))
	for i := range e.Values {
		w.value("value", e.Name, &e.Values[i])
		w.end()
	}
	w.reserved(name, e.Reserved)
}

func (w *writer) reserved(owner string, reserved shape.Reserved) {
	for _, r := range reserved.Numbers {
		w.line("reserved", owner, r.String())
	}
	for _, name := range reserved.Names {
		w.line("reserved", owner, strconv.Quote(name))
	}
}

// field leaves the line open, as does value.
func (w *writer) field(keyword string, owner shape.Name, f *shape.Field) {
	w.locate(f.Pos, false)
	w.WriteString(keyword)
	w.words(w.ref(owner), strconv.Itoa(int(f.Number)), f.Name)
	switch {
	case f.Cardinality == shape.Map:
		w.words("map", f.Key.String())
	case f.Cardinality == shape.Repeated:
		w.words("repeated")
	case f.Cardinality == shape.Required:
		w.words("required")
	case f.Cardinality == shape.Optional && f.Type.Kind != shape.MessageKind:
		w.words("optional")
	}
	w.words(when(f.Type.Kind != shape.MessageKind, f.Type.Kind.String()))
	if f.Type.Name != "" {
		w.words(w.ref(f.Type.Name))
	}
	if f.JSONName != shape.DefaultJSONName(f.Name) {
		w.words("json=" + strconv.Quote(f.JSONName))
	}
	if f.Default != "" {
		w.words("default=" + f.DefaultText())
	}
	w.words(when(f.Expanded(), "expanded"), when(f.Delimited, "delimited"), when(f.UncheckedUTF8, "unchecked-utf8"))
}

func (w *writer) value(keyword string, owner shape.Name, v *shape.Value) {
	w.locate(v.Pos, false)
	w.WriteString(keyword)
	w.words(w.ref(owner), strconv.Itoa(int(v.Number)), v.Name)
	for _, alias := range v.Aliases {
		w.words("alias=" + alias)
	}
	if v.JSONName != v.Name {
		w.words("json=" + strconv.Quote(v.JSONName))
	}
}

func (w *writer) except(number int32, except shape.Except) {
	w.words(when(except.Number, "except="+strconv.Itoa(int(number))))
	for _, spelling := range except.Spellings {
		w.words("except=" + strconv.Quote(spelling))
	}
	w.end()
}

func (w *writer) payload(p shape.Payload) string {
	return "(" + when(p.Stream, "stream ") + w.ref(p.Message) + ")"
}

func (w *writer) local(name shape.Name) string {
	relative, _ := name.Within(w.pkg)
	return relative
}

// ref spells a name relative to the package where it can, and otherwise in
// full after a dot.
func (w *writer) ref(name shape.Name) string {
	if relative, ok := name.Within(w.pkg); ok && !isKeyword(relative) {
		return relative
	}
	return "." + string(name)
}

// isKeyword reports whether a type with this name would be misread where a
// type is expected.
func isKeyword(word string) bool {
	switch word {
	case "optional", "required", "repeated", "map", "enum", "external", "stream":
		return true
	}
	_, scalar := shape.ScalarKind(word)
	return scalar
}

func (w *writer) line(keyword string, words ...string) {
	w.WriteString(keyword)
	w.words(words...)
	w.end()
}

// words appends those words that are not empty.
func (w *writer) words(words ...string) {
	for _, word := range words {
		if word != "" {
			w.WriteByte(' ')
			w.WriteString(word)
		}
	}
}

func (w *writer) end() { w.WriteByte('\n') }

func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}
