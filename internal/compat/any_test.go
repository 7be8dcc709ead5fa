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

const shopWithAny = `
-- shop.proto --
syntax = "proto3"; package p;
import "google/protobuf/any.proto";
import "google/type/date.proto";
service Shop { rpc Get(Query) returns (Order); }
message Query { int32 limit = 1; }
message Order {
	Line line = 1; Note note = 2; Outer outer = 3; Ping ping = 4; google.type.Date day = 5;
	google.protobuf.Any extra = 9;
}
message Line { string sku = 1; }
message Note { string sku = 1; }
message Outer { Inner inner = 1; message Inner { bool on = 1; } }
message Ping { Pong pong = 1; } message Pong { Ping ping = 1; }
message Left { Right right = 1; } message Right { Left left = 1; }
message Placed { int64 at = 1; message Detail { double weight = 1; } }
`

func only(patterns ...shape.Pattern) compat.AnyPayloads {
	return compat.AnyPayloads{Named: patterns, Complete: true}
}

// compareWithAny compares sources with themselves after pairs of edits.
func compareWithAny(t *testing.T, sources string, payloads compat.AnyPayloads, edits ...string) []*compat.Finding {
	t.Helper()
	before := testkit.Compile(t, sources)
	after := testkit.Compile(t, strings.NewReplacer(edits...).Replace(sources))
	result, err := compat.Compare(t.Context(), before, after, compat.Options{Any: payloads})
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

func harmText(findings []*compat.Finding) string {
	var lines []string
	for _, f := range findings {
		if isHarmful(f) {
			lines = append(lines, fmt.Sprint(f.Impact.On(compat.Binary), " ", f.Rule, " ", f.Subject))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestAnyReplacesTheGuess(t *testing.T) {
	const line = "message Line { string sku = 1; }"
	var unset compat.AnyPayloads
	renameLine := []string{"Line", "Item"}
	replaceLine := []string{"Line line", "Note line", line, ""}
	dropLine := []string{"Line line = 1;", `reserved 1; reserved "line";`, line, ""}
	for _, test := range []struct {
		why      string
		payloads compat.AnyPayloads
		edits    []string
		want     string
	}{
		{"a rename under the guess", unset, renameLine, "risky type-renamed p.Item"},
		{"a named message is renamed", only("p.Line"), renameLine, "breaking type-renamed p.Item"},
		{"another is renamed", only("p.Note"), renameLine, ""},
		{"only the new name is named", only("p.Item"), renameLine, "risky type-renamed p.Item"},
		{"nothing travels in an Any", only(), renameLine, ""},
		{"a root is renamed", only(), []string{"Placed", "Made"}, "risky type-renamed p.Made"},
		{"a named root is renamed", only("p.Placed"), []string{"Placed", "Made"}, "breaking type-renamed p.Made"},
		{
			"a named message's parent is renamed", only("p.Outer.Inner"), []string{"Outer", "Shell"},
			"breaking type-renamed p.Shell.Inner",
		},
		{
			"a parent and its child are named", only("p.Outer*"), []string{"Outer", "Shell"},
			"breaking type-renamed p.Shell; breaking type-renamed p.Shell.Inner",
		},
		{"a message goes with its last user", only("p.Note"), dropLine, ""},
		{"a named one does", only("p.Line"), dropLine, "breaking type-removed p.Line"},
		{"a message is replaced under the guess", unset, replaceLine, "risky field-type-changed p.Order.line"},
		{"a message is replaced", only(), replaceLine, ""},
		{"a named one is", only("p.Line"), replaceLine, "breaking type-removed p.Line"},
		{
			"a named message goes with its parent", only("p.Placed.Detail"),
			[]string{"message Placed { int64 at = 1; message Detail { double weight = 1; } }", ""},
			"breaking type-removed p.Placed.Detail; risky type-removed p.Placed",
		},
		{
			"a cycle of roots goes", only("p.Left", "p.Right"),
			[]string{"message Left { Right right = 1; } message Right { Left left = 1; }", ""},
			"breaking type-removed p.Left; breaking type-removed p.Right",
		},
		{
			"a cycle goes with its last user", only("p.Pong"),
			[]string{
				"Ping ping = 4;", `reserved 4; reserved "ping";`,
				"message Ping { Pong pong = 1; } message Pong { Ping ping = 1; }", "",
			},
			"breaking type-removed p.Pong",
		},
		{
			"a named message becomes an enum", only("p.Line"), []string{line, "enum Line { NONE = 0; }"},
			"breaking field-type-changed p.Order.line; breaking type-removed p.Line",
		},
		{
			"a named import is no longer reached", only("google.type.*"),
			[]string{"google.type.Date day = 5;", `reserved 5; reserved "day";`},
			"risky type-removed google.type.Date",
		},
		{
			"the guess holds beside a list", only("p.Line").Strictest(unset), []string{"Line", "Item", "Note", "Memo"},
			"breaking type-renamed p.Item; risky type-renamed p.Memo",
		},
	} {
		findings := compareWithAny(t, shopWithAny, test.payloads, test.edits...)
		if got := harmText(findings); got != test.want {
			t.Errorf("%s: got %q, want %q", test.why, got, test.want)
		}
	}
}

// Whatever a case does to its messages, each one that loses its name is reported.
func TestNoNamedMessageVanishesUnreported(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		before, after := testkit.Load(t, c.Dir, "old"), testkit.Load(t, c.Dir, "new")
		result, err := compat.Compare(t.Context(), before, after, compat.Options{Any: only("*")})
		if err != nil {
			t.Fatal(err)
		}
		for name, m := range before.Messages {
			isReported := func(f *compat.Finding) bool {
				isBreak := f.Impact.On(compat.Binary) == compat.Breaking
				return f.Before.Stable == "message "+string(name) && (isBreak || f.Rule == compat.TypeTurnedExternal)
			}
			isGone := m.Origin == shape.Own && after.Message(name) == nil
			if isGone && !slices.ContainsFunc(result.Findings, isReported) {
				t.Errorf("%s is gone, and the findings are %q", name, harmText(result.Findings))
			}
		}
	})
}

func TestTheGuessNamesTheNearestAny(t *testing.T) {
	const sources = `
-- a.proto --
syntax = "proto3"; package a; import "google/protobuf/any.proto";
message Box { google.protobuf.Any content = 1; }
-- b.proto --
syntax = "proto3"; package b; import "google/protobuf/any.proto";
message Cart { Apple apple = 1; }
message Apple { int32 size = 1; }
message Log { google.protobuf.Any entry = 1; }
message Order { Line line = 1; google.protobuf.Any extra = 2; }
message Line { string sku = 1; }
`
	for renamed, want := range map[string]string{"Line": "b.Order.extra", "Apple": "b.Log.entry"} {
		finding := compareWithAny(t, sources, compat.AnyPayloads{}, renamed, renamed+"2")[0]
		effect := finding.Advice.Effect(compat.AllEncodings())
		if !strings.Contains(effect, want+", and 2 more") || !strings.Contains(effect, "`any`") {
			t.Errorf("a rename of %s should name %s and the key, and says: %s", renamed, want, effect)
		}
	}
}

func TestANamedMessageTravelsByItself(t *testing.T) {
	binary := compat.Encodings{compat.Binary}
	widened := compareWithAny(t, shopWithAny, only("p.Query"), "int32 limit", "int64 limit")[0]
	reach := widened.Reach()
	if fmt.Sprint(reach.Requests, reach.Roots) != "[p.Shop.Get] [p.Query]" {
		t.Errorf("the reach is %v", reach)
	}
	if rollout := widened.Rollout(reach, binary); !strings.Contains(rollout.Condition, "also travels outside rpcs") {
		t.Errorf("the rollout is %v", rollout)
	}

	edits := []string{"Line line", "Note line", "message Line { string sku = 1; }", ""}
	findings := compareWithAny(t, shopWithAny, only("p.Line"), edits...)
	removed := findings[slices.IndexFunc(findings, isHarmful)]
	if rollout := removed.Rollout(removed.Reach(), binary); rollout.Order != compat.WritersFirst {
		t.Errorf("the rollout of a removal is %v", rollout)
	}
}
