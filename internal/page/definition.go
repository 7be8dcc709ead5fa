package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// definition is a service or a type, ready to show.
type definition struct {
	Kind, Name, Package, Href string
	Tags                      []string
	RPCs                      []rpcRow
	Members                   []memberRow
	Numbers                   []numberRun
	ReservedNames             string
}

// typeRef is a type's name, with a link if the revision defines it.
type typeRef struct{ Before, Name, Href, After string }

type rpcRow struct {
	Name              string
	Request, Response typeRef
	Tags              []string
	Retired           bool
}

type memberRow struct {
	Number  int32
	Name    string
	Type    typeRef
	Notes   string
	Retired bool
}

func (r Revision) ref(name, from shape.Name) typeRef {
	local, _ := name.Within(from)
	ref := typeRef{Name: clip(120, local)}
	if (r.Shape.Messages[name] != nil || r.Shape.Enums[name] != nil) && len(name) < 400 {
		ref.Href = Address{Path: r.At.Path}.With("name", string(name))
	}
	return ref
}

func tagsIf(tags map[string]bool) (set []string) {
	for tag, holds := range tags {
		if holds {
			set = append(set, tag)
		}
	}
	slices.Sort(set)
	return set
}

func (r Revision) define(e entry) definition {
	d := definition{Kind: "deleted type", Name: r.ref(e.name, e.pkg).Name, Package: clip(120, string(e.pkg))}
	d.Href = Address{Path: r.At.Path}.With("name", fmt.Sprintf("%.400s", e.name))
	if e.rpcs != nil {
		d.Kind, d.RPCs = "service", r.rpcRows(e)
		return d
	}
	var reserved shape.Reserved
	var extensions shape.Ranges
	var members []memberRow
	if m := r.Shape.Messages[e.name]; m != nil {
		d.Kind, reserved, extensions = "message", m.Reserved, m.ExtensionRanges
		d.Tags = tagsIf(map[string]bool{"imported": m.Origin == shape.Imported, "known by name alone": m.Origin == shape.External, "MessageSet": m.MessageSet})
		for i := range m.Fields {
			members = append(members, r.fieldRow(&m.Fields[i], e.pkg))
		}
	} else if enum := r.Shape.Enums[e.name]; enum != nil {
		d.Kind, reserved = "enum", enum.Reserved
		d.Tags = tagsIf(map[string]bool{"imported": enum.Origin == shape.Imported, "closed": enum.Closed})
		for i := range enum.Values {
			members = append(members, valueRow(&enum.Values[i]))
		}
	}
	if memory := r.Shape.Retired[e.name]; memory != nil {
		live := len(members)
		for i := range memory.Fields {
			members = append(members, r.fieldRow(&memory.Fields[i].Field, e.pkg))
		}
		for i := range memory.Values {
			members = append(members, valueRow(&memory.Values[i].Value))
		}
		for i := live; i < len(members); i++ {
			members[i].Retired = true
		}
	}
	slices.SortStableFunc(members, func(a, b memberRow) int { return cmp.Compare(a.Number, b.Number) })
	if d.Members = members[e.start:e.end]; e.start > 0 {
		d.Tags = append(d.Tags, "continued")
	} else {
		d.Numbers, d.ReservedNames = numberMap(members, reserved.Numbers, extensions, d.Kind == "message"), clip(400, strings.Join(reserved.Names, ", "))
	}
	return d
}

func (r Revision) rpcRows(e entry) []rpcRow {
	slices.SortFunc(e.rpcs, func(a, b *shape.RPC) int { return cmp.Compare(a.Name, b.Name) })
	var rows []rpcRow
	for _, rpc := range e.rpcs[e.start:e.end] {
		payload := func(p shape.Payload) typeRef {
			ref := r.ref(p.Message, e.pkg)
			if p.Stream {
				ref.Before = "stream "
			}
			return ref
		}
		rows = append(rows, rpcRow{
			Name: clip(120, rpc.Name.Short()), Request: payload(rpc.Request), Response: payload(rpc.Response), Retired: r.Shape.RPCs[rpc.Name] == nil,
			Tags: tagsIf(map[string]bool{"no side effects": rpc.Idempotency == shape.NoSideEffects, "idempotent": rpc.Idempotency == shape.Idempotent}),
		})
	}
	return rows
}

func (r Revision) fieldRow(f *shape.Field, pkg shape.Name) memberRow {
	row := memberRow{Number: f.Number, Name: clip(120, f.Name), Type: typeRef{Name: f.Type.Kind.String()}}
	if f.Type.Name != "" {
		row.Type = r.ref(f.Type.Name, pkg)
	}
	// The type stands last in its spelling, but for a map's closing bracket.
	spelling := f.TypeText()
	at := strings.LastIndex(spelling, f.Type.String())
	row.Type.Before, row.Type.After = spelling[:at], spelling[at+len(f.Type.String()):]
	notes := f.Options()
	if f.Oneof != 0 {
		notes = append(notes, fmt.Sprint("oneof ", f.Oneof))
	}
	row.Notes = clip(160, strings.Join(notes, ", "))
	return row
}

func valueRow(v *shape.Value) memberRow {
	var notes []string
	for _, alias := range v.Aliases {
		notes = append(notes, "alias "+alias)
	}
	if v.JSONName != v.Name {
		notes = append(notes, "json = "+strconv.Quote(v.JSONName))
	}
	return memberRow{Number: v.Number, Name: clip(120, v.Name), Notes: clip(160, strings.Join(notes, ", "))}
}

// numberRun is numbers in a row that have one state.
type numberRun struct {
	shape.Range
	State string
}

// Text spells the run as short as it can.
func (n numberRun) Text() string {
	switch {
	case n.Low == n.High:
		return fmt.Sprint(n.Low)
	case n.High >= shape.MaxFieldNumber:
		return fmt.Sprint(n.Low, "–max")
	}
	return fmt.Sprint(n.Low, "–", n.High)
}

// numberMap gives every number up to the last in use one state. A number that
// is both retired and reserved shows as retired, which says more.
func numberMap(members []memberRow, reserved, extensions shape.Ranges, fromOne bool) []numberRun {
	const oneByOne, most = 24, 60
	var used, retired []shape.Range
	for _, m := range members {
		if m.Retired {
			retired = append(retired, shape.Range{Low: m.Number, High: m.Number})
		} else {
			used = append(used, shape.Range{Low: m.Number, High: m.Number})
		}
	}
	var runs []numberRun
	var taken shape.Ranges
	claim := func(state string, ranges shape.Ranges) {
		for _, r := range ranges.Minus(taken) {
			for ; state == "used" && len(used) <= oneByOne && r.Low < r.High; r.Low++ {
				runs = append(runs, numberRun{shape.Range{Low: r.Low, High: r.Low}, state})
			}
			runs = append(runs, numberRun{r, state})
		}
		taken = shape.NewRanges(slices.Concat(taken, ranges)...)
	}
	claim("used", shape.NewRanges(used...))
	claim("retired", shape.NewRanges(retired...))
	claim("reserved", reserved)
	claim("extensions", extensions)
	if len(taken) > 0 {
		whole := shape.Range{Low: taken[0].Low, High: taken[len(taken)-1].High}
		if fromOne {
			whole.Low = 1
		}
		claim("free", shape.Ranges{whole})
	}
	slices.SortFunc(runs, func(a, b numberRun) int { return cmp.Compare(a.Low, b.Low) })
	if len(runs) > most {
		runs = append(runs[:most:most], numberRun{shape.Range{Low: runs[most].Low, High: runs[len(runs)-1].High}, "mixed"})
	}
	return runs
}
