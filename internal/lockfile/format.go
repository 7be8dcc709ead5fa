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

// Version is the newest format that Parse reads. Format gives each text the lowest
// version that has all its facts, so that a freeze rewrites no file without need.
const Version = 2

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

// Format returns the frozen text of each of c.Packages(). Equal contracts give
// equal bytes.
func Format(c *shape.Contract) Texts { return newFormatter(c).texts() }

// formatter puts the facts of a contract in order, and hands each to the writer
// of its package.
type formatter struct {
	contract *shape.Contract
	writers  map[shape.Name]*writer
	families familyLines
	// located is set for FormatLocated.
	located bool
}

func newFormatter(c *shape.Contract) *formatter {
	return &formatter{contract: c, writers: map[shape.Name]*writer{}, families: planFamilies(c)}
}

func (f *formatter) texts() Texts {
	f.rpcs()
	f.types()
	f.remainingFacts()
	f.acceptances()

	texts := make(Texts, len(f.writers))
	for pkg, w := range f.writers {
		texts[pkg] = "wirefreeze " + strconv.Itoa(w.version) + "\n" + w.String()
	}
	return texts
}

// writerFor returns the writer of a package, ready for a line of the named
// block. A blank line comes before each block, which also keeps edits to
// neighbouring blocks from conflicting in git.
func (f *formatter) writerFor(pkg, block shape.Name) *writer {
	w := f.writers[pkg]
	if w == nil {
		w = &writer{pkg: pkg, version: 1, located: f.located}
		f.writers[pkg] = w
		w.line("package", string(pkg))
		for _, family := range f.families.recorded[pkg] {
			w.line("records", string(family))
		}
	}
	if w.block != block {
		w.block = block
		w.end()
	}
	return w
}

// rpcs writes a block for each service.
func (f *formatter) rpcs() {
	c := f.contract
	names := slices.Collect(maps.Keys(c.RPCs))
	names = slices.AppendSeq(names, maps.Keys(c.RetiredRPCs))
	slices.Sort(names)
	for _, name := range names {
		if r := c.RPCs[name]; r != nil {
			f.rpc("rpc", r)
		} else {
			f.rpc("retired-rpc", c.RetiredRPCs[name])
		}
	}
}

func (f *formatter) rpc(keyword string, r *shape.RPC) {
	w := f.writerFor(r.Package(), r.Service())
	f.factsAt(w, r.Service())
	w.rpc(keyword, r)
	f.factsAt(w, r.Name)
}

// types writes a block for each message and enum, be it live or only in memory, and
// for each place that has a memory.
func (f *formatter) types() {
	c := f.contract
	names := slices.Collect(maps.Keys(c.Messages))
	names = slices.AppendSeq(names, maps.Keys(c.Enums))
	names = slices.AppendSeq(names, maps.Keys(c.Retired))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if m := c.Messages[name]; m != nil {
			f.message(m)
		}
		if e := c.Enums[name]; e != nil {
			w := f.writerFor(e.Package, name)
			w.enum(e)
			f.factsAt(w, name)
		}
		if memory := c.Retired[name]; memory != nil {
			f.memory(name, memory)
		}
	}
}

// message writes each extension in the package that declares it.
func (f *formatter) message(m *shape.Message) {
	if m.Origin != shape.External {
		w := f.writerFor(m.Package, m.Name)
		w.message(m)
		f.factsAt(w, m.Name)
	}
	for i := range m.Fields {
		if field := &m.Fields[i]; field.IsExtension() {
			w := f.writerFor(field.Package, m.Name)
			w.field("extension", m.Name, field)
			w.end()
		}
	}
}

func (f *formatter) memory(owner shape.Name, memory *shape.Memory) {
	if memory.Deleted != nil {
		f.writerFor(memory.Package, owner).deletedType(owner, memory.Deleted)
	}
	for i := range memory.Fields {
		field := &memory.Fields[i]
		w := f.writerFor(field.Home(memory.Package), owner)
		w.field("retired", owner, &field.Field)
		w.needVersion2If(owner.IsPlace() || field.Oneof != 0 || field.Stale)
		w.words(when(field.Oneof != 0, "oneof="+strconv.Itoa(int(field.Oneof))), when(field.Stale, "stale"))
		w.except(field.Number, field.Except)
		w.end()
	}
	for i := range memory.Values {
		value := &memory.Values[i]
		w := f.writerFor(memory.Package, owner)
		w.value("retired-value", owner, &value.Value)
		w.needVersion2If(owner.IsPlace())
		w.except(value.Number, value.Except)
		w.end()
	}
}

func (f *formatter) acceptances() {
	const block = "(accepted)" // No type or service can have this name.
	// Sorting by subject spreads out the lines that branches add. The sort is
	// stable, so the acceptances of one subject stay in the order of events.
	accepted := slices.Clone(f.contract.Accepted)
	slices.SortStableFunc(accepted, func(a, b shape.Acceptance) int { return cmp.Compare(a.Subject, b.Subject) })
	for _, a := range accepted {
		f.writerFor(a.Package, block).acceptance(a)
	}
}
