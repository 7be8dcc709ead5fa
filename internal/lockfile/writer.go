package lockfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// writer spells the facts of one package.
type writer struct {
	strings.Builder
	pkg shape.Name
	// version is the lowest format that has all the lines so far.
	version int
	// block names the service or type that the last line belongs to.
	block shape.Name

	// located is set for FormatLocated.
	located bool
	// file and editions are what the last location said.
	file     string
	editions bool
}

var idempotencyWords = []string{shape.NoSideEffects: "no-side-effects", shape.Idempotent: "idempotent"}

func (w *writer) rpc(keyword string, r *shape.RPC) {
	name, _ := r.Name.Within(w.pkg) // An rpc is always in its own package.
	w.locate(r.Pos, false)
	w.needVersion2If(r.Stale)
	signature := name + w.payload(r.Request) + " returns " + w.payload(r.Response)
	w.line(keyword, signature, idempotencyWords[r.Idempotency], when(r.Stale, "stale"))
}

func (w *writer) deletedType(name shape.Name, deleted *shape.DeletedType) {
	w.needVersion2If(true)
	keyword := "retired-message"
	if deleted.IsEnum {
		keyword = "retired-enum"
	}
	w.line(keyword, w.ref(name), when(deleted.WasRoot, "root"), when(deleted.Closed, "closed"))
}

func (w *writer) needVersion2If(condition bool) {
	if condition {
		w.version = 2
	}
}

func (w *writer) acceptance(a shape.Acceptance) {
	before := when(a.Before != "", "before="+strconv.Quote(a.Before))
	after := when(a.After != "", "after="+strconv.Quote(a.After))
	w.line("accepted", a.ID, a.Rule, w.ref(a.Subject), strconv.Quote(a.Reason), before, after)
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

// field leaves the line open for the caller to end.
func (w *writer) field(keyword string, owner shape.Name, f *shape.Field) {
	w.locate(f.Pos, false, when(f.AloneInOneof, "oneof"))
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

// value leaves the line open for the caller to end.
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
}

func (w *writer) payload(p shape.Payload) string {
	return "(" + when(p.Stream, "stream ") + w.ref(p.Message) + ")"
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

// when returns word if the condition holds, and otherwise "", which words skips.
func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}
