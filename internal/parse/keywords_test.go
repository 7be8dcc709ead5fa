package parse_test

import (
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

var keywords = strings.Fields(`
	syntax edition package import public weak option message enum service extend export local group oneof
	extensions reserved rpc returns stream optional required repeated map to max inf nan true default json_name
	string int32 null in`)

const (
	edition2024 = `edition = "2024"; package p; option features.enforce_naming_style = STYLE_LEGACY;`
	extendable  = "message X { extensions 1 to 9; }"
)

// keywordUses are files in which @ stands for a keyword. protoc takes only some
// keywords in each.
var keywordUses = []string{
	proto2 + "message @ { optional .p.@ @ = 1; }",
	proto2 + "message @ {} message M { optional @ a = 1; repeated @ @ = 2; }",
	proto2 + "message @ {} message M { oneof @ { @ a = 1; } }",
	proto2 + "message @ { extensions 1; } extend @ { optional int32 a = 1; }",
	proto2 + "enum E { A = 0; @ = 1; } message M { optional E e = 1 [default = @]; }",
	proto2 + "message M { optional group G = 1 { optional int32 @ = 1; } }",
	proto3 + "message @ {} message M { @ a = 1; @ @ = 2; @ enum = 3; @ message = 4; }",
	proto3 + "message @ {} message M { map<string, @> @ = 1; }",
	proto3 + "enum @ { A = 0; } message M { enum @ { B = 0; } }",
	proto3 + "enum E { @ = 0 [deprecated = true]; }",
	proto3 + "message @ {} service S { rpc A(@) returns (@); }",
	proto3 + "message @ {} service S { rpc A(stream @) returns (stream @) {} }",
	proto3 + "message M {} service @ { rpc @(M) returns (M); }",
	`syntax = "proto3"; package @; message M { repeated @.M a = 1; .@.M b = 2; }`,
	`syntax = "proto3"; package @.@; message M { @.M a = 1; }`,
	`syntax = "proto3"; package @.v1; message M { oneof o { @.v1.M a = 1; } }`,
	`syntax = "proto3"; package @.v1; message M { map<int32, @.v1.M> a = 1; }`,
	`syntax = "proto3"; package @.v1; message M {} service S { rpc A(@.v1.M) returns (stream @.v1.M); }`,
	`syntax = "proto2"; package @.v1;` + extendable + "message M { extend @.v1.X { optional int32 @ = 1; } }",
	edition + extendable + "message @ {} extend X { @ a = 1; repeated @ b = 2; }",
	edition + "message M { reserved @, a,\n b; } enum E { A = 0; reserved a, @; }",
	edition2024 + "export message @ { local enum @ { A = 0; } }",
	edition2024 + "message @ { message N {} } message M { @ a = 1; @.N b = 2; }",
	edition2024 + "message @ {} message M { repeated @ a = 1; oneof o { @ b = 2; } }",
}

func TestKeywordsServeAsNamesWhereProtocLetsThem(t *testing.T) {
	testkit.NeedProtoc(t)
	for _, use := range keywordUses {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			legal := 0
			for _, word := range keywords {
				text := strings.ReplaceAll(use, "@", word)
				theirs, _ := tryProtoc(t, text)
				if theirs == nil {
					continue
				}
				legal++
				ours, err := testkit.TryCompile(t, text)
				if err != nil {
					t.Errorf("%s\nis refused: %v", text, err)
				} else if got, want := frozenText(ours), frozenText(theirs); got != want {
					t.Errorf("%s\ngives\n%s\nwhere protoc gives\n%s", text, got, want)
				}
			}
			if legal < len(keywords)/2 {
				t.Errorf("protoc takes only %d keywords in %s", legal, use)
			}
		})
	}
}
