package compat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const proto2 = "-- shop.proto --\nsyntax = \"proto2\"; package shop; "

// returns declares an rpc with a response.
func returns(response string) string {
	const head = `import "google/protobuf/empty.proto"; message Req {} `
	return head + `service S { rpc Get(Req) returns (` + response + `); } `
}

func TestAPlaceRemembersItsTypes(t *testing.T) {
	checkHistories(t, isHarmful, map[string]history{
		"a response goes through Empty": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				returns("Reply") + `message Reply { bool ok = 1; }`,
			},
			want: []string{"number-reused shop.Reply.ok breaking safe"},
		},
		"and comes back as it was": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				returns("Reply") + `message Reply { string id = 1; }`,
			},
			want: []string{},
		},
		"and gains the number later": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				returns("Reply") + `message Reply { bool ok = 2; }`,
				returns("Reply") + `message Reply { bool ok = 2; bool late = 1; }`,
			},
			want: []string{"number-reused shop.Reply.late breaking safe"},
		},
		"a field goes through bytes": {
			history: []string{
				`message M { Order o = 1; } message Order { string id = 1; }`,
				`message M { bytes o = 1; }`,
				`message M { Reply o = 1; } message Reply { bool ok = 1; }`,
			},
			want: []string{"field-type-changed shop.M.o risky breaking", "number-reused shop.Reply.ok breaking safe"},
		},
		"an enum goes through int32": {
			history: []string{
				`message M { E e = 1; } enum E { BUY = 0; }`,
				`message M { int32 e = 1; }`,
				`message M { F e = 1; } enum F { SELL = 0; }`,
			},
			want: []string{"field-type-changed shop.M.e safe breaking", "number-reused shop.F.SELL breaking safe"},
		},
		"the memory follows a renamed holder": {
			history: []string{
				`message R { M m = 1; } message M { Order o = 1; } message Order { string id = 1; }`,
				`message R { M m = 1; } message M { None o = 1; } message None {} message Order { string id = 1; }`,
				`message R { N m = 1; } message N { None o = 1; } message None {}`,
				`message R { N m = 1; } message N { None o = 1; } message None { bool ok = 1; }`,
			},
			want: []string{"number-reused shop.None.ok breaking safe"},
		},
		"another place of the same type is free": {
			history: []string{
				`message M { Order a = 1; None b = 2; } message None {} message Order { string id = 1; }`,
				`message M { None a = 1; None b = 2; } message None {}`,
				`message M { None a = 1; B b = 2; } message None {} message B { bool ok = 1; }`,
			},
			want: []string{},
		},
		"a place can be removed and restored": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				`message Req {}`,
				returns("google.protobuf.Empty"),
			},
			want: []string{},
		},
		"and then still remembers": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				`message Req {}`,
				returns("google.protobuf.Empty"),
				returns("Reply") + `message Reply { bool ok = 1; }`,
			},
			want: []string{"number-reused shop.Reply.ok breaking safe"},
		},
		"a field comes back to a type that has taken its number": {
			history: []string{
				`message M { Order o = 1; } message None {} message Order { string id = 1; }`,
				`message M { None o = 1; } message None {}`,
				`message M {} message None {}`,
				`message M {} message None { bool ok = 1; }`,
				`message M { None o = 1; } message None { bool ok = 1; }`,
			},
			want: []string{"number-reused shop.None.ok breaking safe"},
		},
		"a map leaves its entry behind": {
			history: []string{
				`message M { map<string, string> o = 1; }`,
				`message M { repeated None o = 1; } message None {}`,
				`message M { repeated None o = 1; } message None { bool ok = 1; }`,
			},
			want: []string{"number-reused shop.None.ok breaking safe"},
		},
		"renumbered on the way": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				returns("Order") + `message Order { string id = 3; }`,
			},
			want: []string{"name-reused shop.Order.id breaking breaking"},
		},
		"restyled on the way": {
			history: []string{
				returns("Order") + `message Order { string id = 1; }`,
				returns("google.protobuf.Empty"),
				returns("Order") + `message Order { string ID = 1; }`,
			},
			want: []string{"field-renamed shop.Order.ID safe breaking"},
		},
	})
}

func TestFieldsThatComeBack(t *testing.T) {
	const plain = `message M { optional int32 a = 1; optional int32 b = 2; }`
	const inOneof = `message M { oneof k { int32 a = 1; int32 b = 2; } }`
	const holder = proto2 + `message M { optional Item item = 1; } `
	const item = `message Item { optional int32 a = 1; }`
	const stricter = `message Item { optional int32 a = 1; required int32 b = 2; }`
	checkHistories(t, isHarmful, map[string]history{
		"inside one oneof": {
			history: []string{
				plain,
				`message M {}`,
				inOneof,
			},
			want: []string{"oneof-changed shop.M.b risky risky"},
		},
		"out of their oneof": {
			history: []string{
				inOneof,
				`message M {}`,
				plain,
			},
			want: []string{"oneof-changed shop.M.b risky risky"},
		},
		"to the oneof that they had": {
			history: []string{
				inOneof,
				`message M { oneof k { int32 b = 2; } }`,
				`message M {}`,
				inOneof,
			},
			want: []string{},
		},
		"to a oneof with a field that stayed": {
			history: []string{
				plain,
				`message M { optional int32 b = 2; }`,
				inOneof,
			},
			want: []string{"oneof-changed shop.M.b risky risky"},
		},
		"with a type that has gained a required field": {
			history: []string{
				holder + item,
				proto2 + `message M {}`,
				holder + stricter,
			},
			want: []string{"field-added shop.Item.b breaking breaking"},
		},
		"with a type that gained it while it stayed": {
			history: []string{
				holder + item,
				proto2 + `message M {} ` + item,
				proto2 + `message M {} ` + stricter,
				holder + stricter,
			},
			want: []string{"number-reused shop.M.item breaking breaking"},
		},
		"with a type that has lost a required field": {
			history: []string{
				holder + stricter,
				proto2 + `message M {}`,
				holder + item,
			},
			want: []string{"field-removed shop.Item.b breaking breaking"},
		},
		"with their type as it was": {
			history: []string{
				holder + stricter,
				proto2 + `message M {}`,
				holder + stricter,
			},
			want: []string{},
		},
		"with a required enum that has changed": {
			history: []string{
				proto2 + `message M { optional I i = 1; } message I { required E e = 1; } enum E { A = 1; B = 2; }`,
				proto2 + `message M {}`,
				proto2 + `message M { optional I i = 1; } message I { required E e = 1; } enum E { A = 1; C = 3; }`,
			},
			want: []string{
				"enum-value-added shop.E.C breaking breaking",
				"enum-value-removed shop.E.B breaking breaking",
			},
		},
	})
}

func TestTheNameOfADeletedType(t *testing.T) {
	const before = `message M { Item item = 1; } message Item { string sku = 1; }`
	const without = `message M { reserved 1; reserved "item"; }`
	const unrelated = ` message Item { int64 weight = 1; }`
	const underFreshNumber = `message M { reserved 1; reserved "item"; Item parcel = 2; }` + unrelated
	checkHistories(t, isHarmful, map[string]history{
		"is free under a fresh number": {
			history: []string{
				before,
				without,
				underFreshNumber,
			},
			want: []string{},
		},
		"is not free under the old number": {
			history: []string{
				before,
				without,
				`message M { Item item = 1; }` + unrelated,
			},
			want: []string{"number-reused shop.Item.weight breaking safe"},
		},
		"nor after a detour": {
			history: []string{
				before,
				without,
				underFreshNumber,
				`message M { Item item = 1; Item parcel = 2; }` + unrelated,
			},
			want: []string{"number-reused shop.M.item breaking breaking"},
		},
		"nor after it was taken over in one step": {
			history: []string{
				before,
				underFreshNumber,
				`message M { Item item = 1; Item parcel = 2; }` + unrelated,
			},
			want: []string{"number-reused shop.M.item breaking breaking"},
		},
		"nor in the step that takes it over": {
			history: []string{
				`message M { Item item = 1; Item other = 2; } message Item { string sku = 1; }`,
				`message M { Item other = 2; } message Item { string sku = 1; }`,
				`message M { Item item = 1; reserved 2; reserved "other"; }` + unrelated,
			},
			want: []string{"number-reused shop.M.item breaking breaking"},
		},
		"is not free as a root": {
			history: []string{
				before,
				without,
				without + unrelated,
			},
			want: []string{"number-reused shop.Item.weight breaking safe"},
		},
		"is not free if it was a root": {
			history: []string{
				without + ` message Item { string sku = 1; }`,
				without,
				underFreshNumber,
			},
			want: []string{"number-reused shop.Item.weight breaking safe"},
		},
		"is not free if a root was renamed from it": {
			history: []string{
				`message Item { string sku = 1; }`,
				`message Old { string sku = 1; }`,
				`message Old { string sku = 1; }` + unrelated,
			},
			want: []string{"number-reused shop.Item.weight breaking safe"},
		},
	})
}

// A narrowed freeze could not mark the retired field as stale, so the name stays guarded.
func TestADeletedNameIsNotFreedForAUserOutOfScope(t *testing.T) {
	version := func(user, types string) *shape.Contract {
		return proto3(t, `-- a.proto --
			syntax = "proto3"; package a; import "b.proto"; message M { `+user+` }
-- b.proto --
			syntax = "proto3"; package b; `+types)
	}
	first := version("b.Item item = 1;", "message Keep {} message Item { string sku = 1; }")
	frozen := testkit.Compare(t, first, version("", "message Keep {}")).Next(nil)
	unrelated := version("", "message Keep { Item parcel = 1; } message Item { int64 weight = 1; }")
	for scope, wantHarm := range map[shape.Pattern]bool{"*": false, "b": true} {
		result, err := compat.Compare(t.Context(), frozen, unrelated, compat.Options{Scope: shape.Scope{scope}})
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(result.Findings, isHarmful) != wantHarm {
			t.Errorf("in the scope %s the findings are %q", scope, summarize(result.Findings))
		}
	}
}

func TestPlacesPastTheLimitShareTheirTypesMemory(t *testing.T) {
	const count = 800 // So many places, each with so many fields, pass the limit.
	fields := func(typeName string) string {
		var text strings.Builder
		for i := 1; i <= count; i++ {
			fmt.Fprintf(&text, "%s f%d = %[2]d; ", typeName, i)
		}
		return text.String()
	}
	before := proto3(t, "message M { "+fields("Big")+"} message Big { "+fields("int32")+"}")
	const imports = `import "google/protobuf/empty.proto"; `
	after := proto3(t, imports+"message M { "+fields("google.protobuf.Empty")+"}")
	frozen := testkit.Compare(t, before, after).Next(nil)
	if last := shape.FieldPlace("shop.M", count); frozen.Retired[last] != nil {
		t.Fatalf("%s has a memory of its own", last)
	}
	refilled := strings.Replace(fields("google.protobuf.Empty"), "google.protobuf.Empty f800", "R f800", 1)
	next := proto3(t, imports+"message R { bool ok = 1; } message M { "+refilled+"}")
	if got := worst(testkit.Compare(t, frozen, next).Findings)[compat.Binary]; got != compat.Breaking {
		t.Errorf("reusing a number in the last place is %s", got)
	}
}
