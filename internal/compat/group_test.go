package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const (
	proto2Shop = `syntax = "proto2"; package shop; `
	proto3Shop = `syntax = "proto3"; package shop; `
)

// describeGroups gives each group a line, with its members in order of their
// names. A last line has the findings that are in no group.
func describeGroups(findings []*compat.Finding) []string {
	names := func(findings []*compat.Finding) string {
		var names []string
		for _, f := range findings {
			names = append(names, f.Subject.Short())
		}
		slices.Sort(names)
		return strings.Join(names, " ")
	}
	var lines []string
	alone := slices.Clone(findings)
	for _, g := range compat.Groups(findings) {
		lines = append(lines, fmt.Sprintf("%s: %s %s: %s", g.Kind, g.Subject, g.Title, names(g.Members)))
		alone = slices.DeleteFunc(alone, func(f *compat.Finding) bool { return slices.Contains(g.Members, f) })
	}
	if len(alone) > 0 {
		lines = append(lines, "alone: "+names(alone))
	}
	return lines
}

func findingsBetween(t *testing.T, before, after string) []*compat.Finding {
	t.Helper()
	return testkit.Compare(t, testkit.Compile(t, before), testkit.Compile(t, after)).Findings
}

type groupCase struct {
	name, before, after string
	want                []string
}

func runGroupCases(t *testing.T, header string, cases []groupCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := describeGroups(findingsBetween(t, header+c.before, header+c.after))
			if !slices.Equal(got, c.want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
		})
	}
}

// message declares M with a string field for each "name=number".
func message(fields string) string {
	return "message M { string " + strings.Join(strings.Fields(fields), "; string ") + "; }"
}

func TestShiftedMembersAreGrouped(t *testing.T) {
	runGroupCases(t, proto3Shop, []groupCase{
		{
			"inserted", message("a=1 b=2 c=3"), message("a=1 x=2 b=3 c=4"),
			[]string{"field-inserted: shop.M had x inserted, which renumbered 2 fields: b c x"},
		},
		{
			"two inserted above the last", message("a=1 b=2"), message("a=1 x=2 y=3 b=4"),
			[]string{"field-inserted: shop.M had x and y inserted, which renumbered 1 field: b x y"},
		},
		{
			"across a gap", message("a=1 b=2 c=10"), message("x=1 a=2 b=3 c=11"),
			[]string{"field-inserted: shop.M had x inserted, which renumbered 3 fields: a b c x"},
		},
		{
			"deleted", message("a=1 b=2 c=3 d=4"), message("a=1 c=2 d=3"),
			[]string{"field-deleted: shop.M had b deleted, which renumbered 2 fields: b c d"},
		},
		{
			"beside unrelated changes", message("a=1 k=5 y=8 z=9 gone=12"), message("x=1 a=2 k=5 y=7 z=10 fresh=20"),
			[]string{"field-inserted: shop.M had x inserted, which renumbered 1 field: a x", "alone: fresh gone y z"},
		},
		{
			"a moved field also changes its type", message("a=1 b=2 c=3"),
			"message M { string x = 1; string a = 2; int32 b = 3; string c = 4; }",
			[]string{"field-inserted: shop.M had x inserted, which renumbered 3 fields: a c x", "alone: b"},
		},
		{
			"the new field also takes a reserved name", `message M { string a = 1; string b = 2; reserved "x"; }`,
			message("x=1 a=2 b=3"),
			[]string{"field-inserted: shop.M had x inserted, which renumbered 2 fields: a b", "alone: x"},
		},
		{"a swap", message("a=1 b=2"), message("b=1 a=2"), []string{"alone: a b"}},
		{
			"each type by itself", message("a=1") + "enum E { Z = 0; A = 1; B = 2; }",
			message("x=1 a=2") + "enum E { Z = 0; B = 1; }",
			[]string{
				"field-inserted: shop.M had x inserted, which renumbered 1 field: a x",
				"enum-value-deleted: shop.E had A deleted, which renumbered 1 value: A B",
			},
		},
		{
			"a value inserted", "enum E { Z = 0; A = 1; B = 2; }", "enum E { Z = 0; N = 1; A = 2; B = 3; }",
			[]string{"enum-value-inserted: shop.E had N inserted, which renumbered 2 values: A B N"},
		},
	})
	runGroupCases(t, proto2Shop, []groupCase{{
		"the new field is also required", "message M { optional bool a = 1; optional bool b = 2; }",
		"message M { required bool x = 1; optional bool a = 2; optional bool b = 3; }",
		[]string{"field-inserted: shop.M had x inserted, which renumbered 2 fields: a b", "alone: x"},
	}})
}

func TestFollowingTheRemedyOfAShiftLeavesNoHarm(t *testing.T) {
	for _, c := range []struct{ before, after, remedy, mended string }{
		{
			message("a=1 b=2 c=3"), message("a=1 x=2 b=3 c=4"),
			"Restore the old numbers: `b = 2` and `c = 3`. Give x number 5, which has never been used.",
			message("a=1 x=5 b=2 c=3"),
		},
		{
			message("a=1 b=2 c=3"), message("a=1 c=2"),
			"Restore the old number: `c = 3`. Add `reserved 2; reserved \"b\";`",
			`message M { string a = 1; string c = 3; reserved 2; reserved "b"; }`,
		},
		{
			"enum E { A = 0; B = 1; }", "enum E { N = 0; A = 1; B = 2; }",
			"Restore the old numbers: `A = 0` and `B = 1`. Give N number 3, which has never been used. " +
				"Declare what is new below the other values.",
			"enum E { A = 0; B = 1; N = 3; }",
		},
		{
			"enum E { Z = 0; A = 1; }", "enum E { A = 0; }",
			"Put back `Z = 0;` as the first value. Restore the old number: `A = 1`.",
			"enum E { Z = 0; A = 1; }",
		},
	} {
		groups := compat.Groups(findingsBetween(t, proto3Shop+c.before, proto3Shop+c.after))
		if len(groups) != 1 {
			t.Fatalf("%s has %d groups", c.after, len(groups))
		}
		if remedy := groups[0].Advice.Remedy(compat.AllEncodings()); remedy != c.remedy {
			t.Errorf("the remedy for %s is %q, want %q", c.after, remedy, c.remedy)
		}
		if left := findingsBetween(t, proto3Shop+c.before, proto3Shop+c.mended); slices.ContainsFunc(left, isHarmful) {
			t.Errorf("%s still has %q", c.mended, summarize(left))
		}
	}
}

func TestAShiftOntoAReservedNumberSaysSo(t *testing.T) {
	const before = "message M { string a = 1; reserved 2; }"
	groups := compat.Groups(findingsBetween(t, proto3Shop+before, proto3Shop+message("x=1 a=2")))
	const want = "also use 2, which had been reserved"
	if len(groups) != 1 || !strings.Contains(groups[0].Advice.Effect(compat.AllEncodings()), want) {
		t.Errorf("the groups are %+v", groups)
	}
}

func TestServicesAreGrouped(t *testing.T) {
	const (
		a = "rpc A(M) returns (M); "
		b = "rpc B(M) returns (M); "
		c = "rpc C(M) returns (M); "
	)
	runGroupCases(t, proto3Shop+"message M {} service Stays { "+a+"}", []groupCase{
		{
			"removed", "service S {" + a + b + "}", "",
			[]string{"service-removed: shop.S was removed, with its 2 rpcs: A B"},
		},
		{"removed with its only rpc", "service S {" + a + "}", "", []string{"alone: A"}},
		{"some rpcs removed", "service S {" + a + b + c + "}", "service S {" + c + "}", []string{"alone: A B"}},
		{
			"renamed", "service S {" + a + b + "}", "service T {" + b + a + "}",
			[]string{"service-renamed: shop.T was renamed from shop.S: A A B B"},
		},
		{
			"another service arrives", "service S {" + a + b + "}",
			"service T {" + a + "rpc B(stream M) returns (M); }",
			[]string{"service-removed: shop.S was removed, with its 2 rpcs: A B", "alone: A B"},
		},
	})
}

func TestRenamedPackagesAreGrouped(t *testing.T) {
	const body = `
		service S { rpc Get(Order) returns (Order); rpc Put(Order) returns (Order); rpc Ask(Order) returns (Order); }
		message Order { optional int32 count = 1; extensions 100 to 200; }
		message Event { optional Order order = 1; optional string note = 2; }
		extend Order { optional int32 rank = 100; }`
	file := func(pkg string, edits ...string) string {
		text := strings.NewReplacer(edits...).Replace(body)
		return fmt.Sprintf("-- %s.proto --\nsyntax = \"proto2\"; package %s; %s\n", pkg, pkg, text)
	}
	const (
		renamed = "package-renamed: shop.v2 was renamed from shop.v1: "
		all     = "Ask Ask Event Get Get Order Put Put rank"
	)
	runGroupCases(t, "", []groupCase{
		{"renamed", file("shop.v1"), file("shop.v2"), []string{renamed + all}},
		{
			"a field changes too", file("shop.v1"), file("shop.v2", "int32 count", "string count"),
			[]string{renamed + all, "alone: count"},
		},
		{
			"an extension changes too", file("shop.v1"), file("shop.v2", "int32 rank", "string rank"),
			[]string{renamed + "Ask Ask Event Get Get Order Put Put", "alone: rank"},
		},
		{
			"a type gets another name too", file("shop.v1"), file("shop.v2", "Event", "Notice"),
			[]string{renamed + "Ask Ask Get Get Order Put Put rank", "alone: Notice"},
		},
		{
			"rpcs change too", file("shop.v1"),
			file("shop.v2", "Get(", "Get(stream ", "rpc Put(Order) returns (Order);", ""),
			[]string{renamed + "Ask Ask Event Order rank", "alone: Get Get Put"},
		},
		{
			"the old package stays", file("shop.v1"), file("shop.v1") + file("shop.v2"),
			[]string{"alone: Ask Event Get Put"},
		},
	})

	// The matching cannot pair these, since two packages have every name.
	const event = "message Event { int32 id = 1; } service S { rpc Get(Id) returns (Id); } message Id {}\n"
	twins := func(version string) string {
		const format = "-- %[1]s.proto --\nsyntax = \"proto3\"; package %[1]s.%[2]s; %[3]s"
		return fmt.Sprintf(format, "a", version, event) + fmt.Sprintf(format, "b", version, event)
	}
	runGroupCases(t, "", []groupCase{
		{"two alike", twins("v1"), twins("v2"), []string{
			"package-renamed: a.v2 was renamed from a.v1: Event Get Get Id",
			"package-renamed: b.v2 was renamed from b.v1: Event Get Get Id",
		}},
		{"two alike, whose events change", twins("v1"), strings.ReplaceAll(twins("v2"), "int32", "bool"), []string{
			"package-renamed: a.v2 was renamed from a.v1: Event Get Get Id",
			"package-renamed: b.v2 was renamed from b.v1: Event Get Get Id",
			"alone: id id",
		}},
		{
			"a package is given", `syntax = "proto3"; ` + event, proto3Shop + event,
			[]string{"package-renamed: shop now has what was in no package: Event Get Get Id"},
		},
	})
}

func TestWrappedTypesAreGrouped(t *testing.T) {
	const (
		places = "message M { T a = 1; T b = 2; } service S { rpc Get(M) returns (T); }"
		holder = "message W { string label = 1; T inner = 2; }"
	)
	wrapped := strings.NewReplacer("T ", "W ", "(T)", "(W)").Replace(places)
	runGroupCases(t, proto3Shop+"message T { int32 n = 1; } message Keeps { T t = 1; }", []groupCase{
		{"wrapped", places, wrapped + holder, []string{"type-wrapped: shop.W now wraps shop.T in 3 places: Get a b"}},
		{
			"one place is also renamed", places, strings.Replace(wrapped, "W b", "W b_2", 1) + holder,
			[]string{"type-wrapped: shop.W now wraps shop.T in 2 places: Get a", "alone: b_2"},
		},
		{"replaced and not wrapped", places, wrapped + "message W { string n = 1; }", []string{"alone: Get a b"}},
		{"the holder is not new", places + holder, wrapped + holder, []string{"alone: Get a b"}},
		{
			"lists", "message M { repeated T a = 1; repeated T b = 2; }",
			"message M { W a = 1; W b = 2; } message W { repeated T all = 1; }",
			[]string{"type-wrapped: shop.W now wraps shop.T in 2 places: a b"},
		},
		{
			"a scalar", message("a=1 b=2"), "message M { W a = 1; W b = 2; } message W { string id = 1; }",
			[]string{"type-wrapped: shop.W now wraps string in 2 places: a b"},
		},
		{
			"a message that merely has a string", message("a=1 b=2"), "message M { W a = 1; W b = 2; }" + holder,
			[]string{"alone: a b"},
		},
	})
}

func TestEveryCaseHasSoundGroups(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		findings := testkit.Compare(t, testkit.Load(t, c.Dir, "old"), testkit.Load(t, c.Dir, "new")).Findings
		isGrouped := map[*compat.Finding]bool{}
		for _, g := range compat.Groups(findings) {
			explainsIt := func(doc compat.GroupDoc) bool { return doc.Kind == g.Kind }
			if !slices.ContainsFunc(compat.GroupCatalogue(), explainsIt) {
				t.Errorf("the catalogue lacks %s", g.Kind)
			}
			effect, remedy := g.Advice.Effect(compat.AllEncodings()), g.Advice.Remedy(compat.AllEncodings())
			if slices.ContainsFunc(g.Members, isHarmful) && (effect == "" || remedy == "") {
				t.Errorf("%s %s lacks an effect or a remedy", g.Kind, g.Subject)
			}
			for _, f := range g.Members {
				if isGrouped[f] {
					t.Errorf("%s is in two groups", f.Subject)
				}
				isGrouped[f] = true
			}
		}
	})
}
