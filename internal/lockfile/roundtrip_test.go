package lockfile_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps CI repeatable; -rapid.seed=0 picks a fresh one.
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		os.Exit(2)
	}
	os.Exit(m.Run())
}

// The names include the format's own words, which must not confuse the reader.
var (
	packages  = []shape.Name{"", "a", "a.b", "A"}
	typeNames = []string{
		"Order", "Order.Line", "string", "stream", "map", "enum", "optional", "external", "imported", "to",
	}
	members = []string{"id", "unit_price", "repeated", "to", "_", "json", "returns", "X1", "except"}
)

type generator struct {
	*rapid.T
	messages, enums []shape.Name
}

func pick[T any](g generator, from ...T) T { return rapid.SampledFrom(from).Draw(g.T, "pick") }

func (g generator) flip() bool { return rapid.Bool().Draw(g.T, "flip") }

func (g generator) between(low, high int) int { return rapid.IntRange(low, high).Draw(g.T, "number") }

// text returns a few bytes of any kind.
func (g generator) text() string { return string(rapid.SliceOfN(rapid.Byte(), 0, 6).Draw(g.T, "text")) }

func (g generator) origin() shape.Origin { return pick(g, shape.Own, shape.Imported) }

func (g generator) names() []string {
	shuffled := rapid.Permutation(members).Draw(g.T, "names")
	return shuffled[:g.between(1, len(members))]
}

func (g generator) field(name string, number int32) shape.Field {
	f := shape.Field{
		Name:          name,
		JSONName:      pick(g, shape.DefaultJSONName(name), g.text()),
		Number:        number,
		Cardinality:   pick(g, shape.Implicit, shape.Optional, shape.Required, shape.Repeated, shape.Map),
		Type:          shape.Type{Kind: shape.Kind(g.between(1, int(shape.ExternalKind)))},
		Packed:        g.flip(),
		Delimited:     g.flip(),
		UncheckedUTF8: g.flip(),
	}
	text := pick(g, "1", "-7", "1e-9", "true", "nan", "-inf", "18446744073709551615")
	switch f.Type.Kind {
	case shape.MessageKind:
		f.Type.Name = pick(g, append(g.messages, shape.Timestamp)...)
	case shape.EnumKind:
		f.Type.Name = pick(g, append(g.enums, shape.NullValue)...)
	case shape.ExternalKind:
		f.Type.Name = pick[shape.Name](g, "xds.Far", "a.Far")
	case shape.String, shape.Bytes:
		text = g.text()
	default:
	}
	if f.Cardinality == shape.Map {
		f.Key = pick(g, shape.String, shape.Bool, shape.Sint64)
	}
	if text, ok := shape.CanonicalDefault(f.Type.Kind, text); ok && f.Cardinality.Singular() && g.flip() {
		f.Default = text
	}
	f.Normalize()
	return f
}

func (g generator) reserved() shape.Reserved {
	if g.flip() {
		return shape.Reserved{}
	}
	numbers := []shape.Range{{Low: 50, High: pick[int32](g, 50, 59)}, {Low: 60, High: 61}}
	return shape.NewReserved(numbers, []string{"gone", "?" + g.text()})
}

func (g generator) except() shape.Except {
	return shape.Except{Number: g.flip(), Spellings: pick(g, nil, []string{g.text()})}
}

func (g generator) message(c *shape.Contract, name, pkg shape.Name) {
	m := &shape.Message{Name: name, Package: pkg, Origin: g.origin(), MessageSet: g.flip(), Reserved: g.reserved()}
	memory := &shape.Memory{Package: pkg}
	for i, member := range g.names() {
		f := g.field(member, int32(i+1))
		if g.flip() {
			f.Oneof = pick[int32](g, 0, 0, 1, 7)
			memory.Fields = append(memory.Fields, shape.RetiredField{Field: f, Except: g.except(), Stale: g.flip()})
			c.Retired[name] = memory
			continue
		}
		if f.Cardinality == shape.Optional {
			f.Oneof = pick[int32](g, 0, 1, 2)
		}
		m.Fields = append(m.Fields, f)
	}
	if g.flip() {
		m.ExtensionRanges = shape.Ranges{{Low: 100, High: shape.MaxFieldNumber}}
		home := pick(g, packages...)
		x := g.field(shape.ExtensionName(home.Append(fmt.Sprint("x", len(c.Messages)))), 100)
		x.Package = home
		m.Fields = append(m.Fields, x)
	}
	m.SortFields()
	for i := range m.Fields {
		m.Fields[i].AloneInOneof = false // It is not frozen.
	}
	c.Messages[name] = m
}

func (g generator) enum(c *shape.Contract, name, pkg shape.Name) {
	e := &shape.Enum{Name: name, Package: pkg, Origin: g.origin(), Closed: g.flip(), Reserved: g.reserved()}
	memory := &shape.Memory{Package: pkg}
	for i, member := range g.names() {
		v := shape.Value{Number: int32(i - 3), Name: member, JSONName: pick(g, member, g.text())}
		v.Aliases = pick(g, nil, []string{member + "a", member + "b"})
		if i > 0 && g.flip() {
			memory.Values = append(memory.Values, shape.RetiredValue{Value: v, Except: g.except()})
			c.Retired[name] = memory
		} else {
			e.Values = append(e.Values, v)
		}
	}
	c.Enums[name] = e
}

func (g generator) families(c *shape.Contract) {
	present := slices.Sorted(maps.Keys(c.Packages()))
	subjects := slices.Concat(packages, g.messages, g.enums, slices.Sorted(maps.Keys(c.RPCs)))
	for range g.between(0, 4) {
		family := pick[shape.Family](g, "colours", "made-up", "fact")
		pkg := pick(g, present...)
		c.Families.Record(family, pkg)
		for range g.between(0, 3) {
			subject := pick(g, subjects...)
			subject = pick(g, subject, subject.Parent(), subject.Append(pick(g, members...)))
			c.Families.Record(family, pkg, shape.Fact{Subject: subject, Text: g.text()})
		}
	}
	c.Families.Sort()
}

func drawContract(t *rapid.T) *shape.Contract {
	g := generator{T: t}
	c := shape.NewContract()
	home := map[shape.Name]shape.Name{}
	for range g.between(1, 6) {
		pkg := pick(g, packages...)
		name := pkg.Append(pick(g, typeNames...))
		if _, taken := home[name]; taken {
			continue
		}
		home[name] = pkg
		if len(g.messages) == 0 || g.flip() {
			g.messages = append(g.messages, name)
		} else {
			g.enums = append(g.enums, name)
		}
	}
	// Appending to these lists must copy them.
	g.messages = slices.Clip(g.messages)
	g.enums = slices.Clip(g.enums)
	for _, name := range g.messages {
		g.message(c, name, home[name])
	}
	for _, name := range g.enums {
		g.enum(c, name, home[name])
	}
	for i := range g.between(0, 4) {
		r := &shape.RPC{
			Name:        pick(g, packages...).Append("Shop.M" + strconv.Itoa(i)),
			Request:     shape.Payload{Message: pick(g, g.messages...), Stream: g.flip()},
			Response:    shape.Payload{Message: pick(g, shape.Empty, g.messages[0]), Stream: g.flip()},
			Idempotency: pick(g, shape.IdempotencyUnknown, shape.NoSideEffects, shape.Idempotent),
		}
		pick(g, c.RPCs, c.RetiredRPCs)[r.Name] = r
	}
	if g.flip() {
		c.Accepted = []shape.Acceptance{{
			ID:      "7f3a9c21",
			Rule:    "field-removed",
			Package: pick(g, packages...),
			Subject: g.messages[0],
			Reason:  g.text(),
			Before:  g.text(),
			After:   g.text(),
		}}
	}
	g.families(c)
	return c
}

// clearPositions zeroes every shape.Pos that v leads to.
func clearPositions(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		clearPositions(v.Elem())
	case reflect.Map, reflect.Slice:
		for _, element := range v.Seq2() {
			clearPositions(element)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[shape.Pos]() {
			v.SetZero()
		}
		for i := range v.NumField() {
			clearPositions(v.Field(i))
		}
	default:
	}
}

func TestFrozenTextSurvivesWriteAndRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written := drawContract(t)
		texts := lockfile.Format(written)
		got := slices.Sorted(maps.Keys(texts))
		if want := slices.Sorted(maps.Keys(written.Packages())); !slices.Equal(got, want) {
			t.Fatalf("wrote the packages %q of a contract that has %q", got, want)
		}
		text := texts.Join()
		read, err := lockfile.Parse("all.wire", text)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		if again := lockfile.Format(read).Join(); again != text {
			t.Fatalf("wrote\n%s\nand after reading that\n%s", text, again)
		}
		clearPositions(reflect.ValueOf(read))
		if !reflect.DeepEqual(written, read) {
			t.Fatalf("the contract read back differs from the one that gave\n%s", text)
		}
	})
}
