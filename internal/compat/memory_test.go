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

func proto3(t *testing.T, body string) *shape.Contract {
	t.Helper()
	if !strings.HasPrefix(body, "--") {
		body = `syntax = "proto3"; package shop; ` + body
	}
	return testkit.Compile(t, body)
}

// history is some versions, and the findings on the last with their verdicts in binary and in JSON.
type history struct{ history, want []string }

// checkHistories freezes each history step by step. It compares the findings that pass a
// test, which may be nil.
func checkHistories(t *testing.T, counts func(*compat.Finding) bool, histories map[string]history) {
	t.Helper()
	for name, test := range histories {
		t.Run(name, func(t *testing.T) {
			frozen := shape.NewContract()
			var result *compat.Result
			for _, step := range test.history {
				result = testkit.Compare(t, frozen, proto3(t, step))
				frozen = reread(t, result.Next(nil))
			}
			var got []string
			for _, f := range result.Findings {
				if counts != nil && !counts(f) {
					continue
				}
				binary, json := f.Impact.On(compat.Binary), f.Impact.On(compat.JSON)
				got = append(got, fmt.Sprint(f.Rule, " ", f.Subject, " ", binary, " ", json))
			}
			slices.Sort(got)
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestMemory(t *testing.T) {
	const keep = `message Keep { int32 k = 1; } `
	const payloads = `message A { int32 a = 1; } message B { string b = 1; } service S { rpc Keep(A) returns (B); `
	const other = "-- keep.proto --\nsyntax = \"proto3\"; package other; message Keep {}\n"
	checkHistories(t, nil, map[string]history{
		"number reused two freezes later": {
			history: []string{
				`message O { int32 id = 1; string note = 2; }`,
				`message O { int32 id = 1; }`,
				`message O { int32 id = 1; bool x = 3; }`,
				`message O { int32 id = 1; bool x = 3; string memo = 2; }`,
			},
			want: []string{"number-reused shop.O.memo breaking safe"},
		},
		"name reused": {
			history: []string{
				`message O { string note = 2; }`,
				`message O {}`,
				`message O { string note = 3; }`,
			},
			want: []string{"name-reused shop.O.note safe breaking"},
		},
		"JSON key reused": {
			history: []string{
				`message O { string unit_price = 2; }`,
				`message O {}`,
				`message O { int32 cost = 3 [json_name = "unitPrice"]; }`,
			},
			want: []string{"name-reused shop.O.cost safe breaking"},
		},
		"back unchanged, with its reservation lifted": {
			history: []string{
				`message O { string note = 2; }`,
				`message O { reserved 2; reserved "note"; }`,
				`message O { string note = 2; }`,
			},
			want: []string{"field-added shop.O.note safe safe"},
		},
		"back with another type": {
			history: []string{
				`message O { string note = 2; }`,
				`message O {}`,
				`message O { bytes note = 2; }`,
			},
			want: []string{"number-reused shop.O.note breaking breaking"},
		},
		"back after its number served another field": {
			history: []string{
				`message O { string note = 2; }`,
				`message O {}`,
				`message O { string secret = 2; }`,
				`message O {}`,
				`message O { string note = 2; }`,
			},
			want: []string{"number-reused shop.O.note breaking safe"},
		},
		"back under the name that it was given later": {
			history: []string{
				`message O { string note = 2; }`,
				`message O { string memo = 2; }`,
				`message O {}`,
				`message O { string memo = 2; }`,
			},
			want: []string{"field-added shop.O.memo safe safe"},
		},
		"old name of a renamed field": {
			history: []string{
				`message O { string note = 2; }`,
				`message O { string memo = 2; }`,
				`message O { string memo = 2; bool note = 3; }`,
			},
			want: []string{"name-reused shop.O.note safe breaking"},
		},
		"old number of a renumbered field": {
			history: []string{
				`message O { string note = 2; }`,
				`message O { string note = 3; }`,
				`message O { string note = 3; bool x = 2; }`,
			},
			want: []string{"number-reused shop.O.x breaking safe"},
		},
		"follows a renamed type": {
			history: []string{
				`message L { int32 a = 1; int32 b = 2; } message O { L l = 1; }`,
				`message L { int32 a = 1; } message O { L l = 1; }`,
				`message I { int32 a = 1; } message O { I l = 1; }`,
				`message I { int32 a = 1; bool c = 2; } message O { I l = 1; }`,
			},
			want: []string{"number-reused shop.I.c breaking safe"},
		},
		"holds in the change that renames the type": {
			history: []string{
				`message L { int32 b = 2; } message O { L l = 1; }`,
				`message L {} message O { L l = 1; }`,
				`message I { bool c = 2; } message O { I l = 1; }`,
			},
			want: []string{"number-reused shop.I.c breaking safe", "type-renamed shop.I safe safe"},
		},
		"back unchanged though its type was renamed meanwhile": {
			history: []string{
				`message L {} message O { L a = 1; L b = 2; }`,
				`message L {} message O { L a = 1; }`,
				`message I {} message O { I a = 1; }`,
				`message I {} message O { I a = 1; I b = 2; }`,
			},
			want: []string{"field-added shop.O.b safe safe"},
		},
		"outlives a deleted type": {
			history: []string{
				keep + `message O { string id = 1; }`,
				keep,
				keep + `message O { bool paid = 1; }`,
			},
			want: []string{"number-reused shop.O.paid breaking safe", "type-added shop.O safe safe"},
		},
		"a deleted type comes back unchanged": {
			history: []string{
				keep + `message O { string id = 1; }`,
				keep,
				keep + `message O { string id = 1; }`,
			},
			want: []string{"type-added shop.O safe safe"},
		},
		"outlives a deleted package": {
			history: []string{
				other + "-- shop.proto --\nsyntax = \"proto3\"; package shop; message O { string id = 1; }",
				other,
				other + "-- shop.proto --\nsyntax = \"proto3\"; package shop; message O { bool paid = 1; }",
			},
			want: []string{"number-reused shop.O.paid breaking safe", "type-added shop.O safe safe"},
		},
		"enum number reused": {
			history: []string{
				`enum E { Z = 0; A = 1; }`,
				`enum E { Z = 0; }`,
				`enum E { Z = 0; B = 1; }`,
			},
			want: []string{"number-reused shop.E.B breaking safe"},
		},
		"enum name reused": {
			history: []string{
				`enum E { Z = 0; A = 1; }`,
				`enum E { Z = 0; }`,
				`enum E { Z = 0; A = 2; }`,
			},
			want: []string{"name-reused shop.E.A safe breaking"},
		},
		"rpc path reused": {
			history: []string{
				payloads + `rpc Get(A) returns (B); }`,
				payloads + `}`,
				payloads + `rpc Get(A) returns (stream B); }`,
			},
			want: []string{"rpc-path-reused shop.S.Get breaking breaking"},
		},
		"rpc back unchanged": {
			history: []string{
				payloads + `rpc Get(A) returns (B); }`,
				payloads + `}`,
				payloads + `rpc Get(A) returns (B); }`,
			},
			want: []string{"rpc-added shop.S.Get safe safe"},
		},
	})
}
