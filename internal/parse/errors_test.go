package parse_test

import (
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

const (
	proto2  = "syntax = \"proto2\"; package p;\n"
	proto3  = "syntax = \"proto3\"; package p;\n"
	edition = "edition = \"2023\"; package p;\n"
)

func TestBadSourceIsRefusedByLine(t *testing.T) {
	tests := []struct{ text, want string }{
		{proto3 + "message M { int32 a = 1 }", "2:25: syntax error"},
		{proto3 + "message M {", "2:11: syntax error"},
		{"// A\rmessage M {}\r", "1:1: lines end in CR alone"},
		{proto3 + "message M {\n=======\nint32 a = 1; }", "3:1: syntax error: unexpected '='"},
		{proto3 + "message M {} &", "2:14: syntax error"},
		{proto3 + "message M {}\x00", "2:13: the file has a NUL byte"},
		{"edition = \"2099\";", "1:11: syntax error"},
		{proto3 + "message M { Lnie a = 1; }", "2:13: unknown type Lnie"},
		{proto3 + "/* é */ message M { Lnie a = 1; }", "2:21: unknown type Lnie"},
		{proto3 + "message M { int32 a = 1;\n int32 b = 1; }", "3:2: duplicate field number 1"},
		{proto3 + "message M { int32 a = 1;\n int32 a = 2; }", "3:2: duplicate field name a"},
		{proto3 + "message M {}\nenum M { A = 0; }", "3:1: duplicate name p.M"},
		{proto3 + "message M { int32 a = 0; }", "2:23: expected a number from 1 to 536870911"},
		{proto3 + "message M { int32 a = 1.5; }", "2:23: expected a number"},
		{proto3 + "message M { int32 a = 19000; }", "2:13: field a has number 19000"},
		{proto3 + "message M { int32 a = 536870912; }", "2:13: field a has number 536870912"},
		{proto3 + "message M { reserved 1; int32 a = 1; }", "2:25: field a uses number 1, which p.M reserves"},
		{proto3 + "message M { reserved \"a\"; int32 a = 1; }", "2:27: field a uses a name that p.M reserves"},
		{proto3 + "message M { reserved 5 to 2; }", "2:22: the range ends before it starts"},
		{proto3 + "message M { map<float, M> a = 1; }", "2:13: the key of map a"},
		{proto3 + "message M { int32 a = 1 [default = 2]; }", "2:36: a cannot have a default"},
		{proto3 + "enum E {}", "2:1: enum p.E has no values"},
		{proto3 + "enum E { A = 1; }", "2:10: the first value of the open enum"},
		{proto3 + "enum E { A = 0; B = 0; }", "2:17: duplicate value number 0"},
		{proto3 + "enum E { A = 0; } service S { rpc M(E) returns (E); }", "2:31: p.E is an enum"},
		{proto3 + "message M { message p {} p.M a = 1; }", "2:26: unknown type p.M: a nearer scope hides p.M"},
		{proto3 + "message M { reserved 1 to 2147483647; }", "2:27: expected a number"},
		{proto3 + "message M { reserved 600000000 to max; }", "2:22: the range ends before it starts"},
		{proto2 + "message M { extensions 536870912; }", "2:24: expected a number from 1 to 536870911"},
		{proto3 + `message M { reserved 1, "a"; }`, "2:25: names and numbers cannot share a statement"},
		{edition + `message M { reserved "a"; }`, "2:22: in an edition, a reserved name has no quotes"},
		{proto3 + `option (o) = "\q";`, "2:15: syntax error: invalid escape"},
		{proto3 + `option (o) = "\U00200000";`, "2:15: syntax error: invalid escape"},
		{proto3 + "option (o) = \"\"\"a\nb\"\"\";", "2:18: syntax error: unescaped newlines"},
		{proto3 + "option (o) = 1.2.3;", "2:17: syntax error"},
		{proto3 + "message M { # no comment\n}", "2:13: syntax error: unexpected '#'"},
		{proto3 + "option (o) = { # it's\n}; message M { option (o) = { # it's\n}; }", "2:16: syntax error"},
		{proto3 + "message M { optional.v1.X a = 1; }", "2:13: unknown type .v1.X"},
		{proto3 + "message M { repeated optional.X a = 1; }", "2:13: unknown type optional.X"},
		{proto2 + "message M { optional int32 a = 1 [default = -1.5]; }", "2:45: -1.5 is not a value of type int32"},
		{proto2 + "message M { optional float a = 1 [default = 08]; }", "2:46: syntax error"},
		{proto3 + "option features.field_presence = EXPLICIT;", "2:34: features need an edition"},
		{edition + "option features.field_nearness = IMPLICIT;", "2:34: unknown feature field_nearness"},
		{edition + "option features.field_presence = UNSAID;", "2:34: UNSAID is not a value of FieldPresence"},
		{proto2 + "message M { optional int32 a = 1 [default = \"x\"]; }", `2:45: "x" is not a value of type int32`},
		{proto2 + "message M { optional uint32 a = 1 [default = -1]; }", "2:46: -1 is not a value of type uint32"},
		{
			proto2 + "message M {} extend M { optional int32 a = 1; }",
			"2:25: extension p.a has number 1, which is in no extension range",
		},
		{
			proto3 + "import \"a/b/x.proto\"; message M { a.b.X x = 1; }",
			`2:35: unknown type a.b.X: the import "a/b/x.proto" was not found`,
		},
		{proto3 + "import \"buf/v/v.proto\"; message M { Lnie x = 1; }", "2:37: unknown type Lnie; if it comes from"},
		{proto3 + "import \"shop.proto\"; message M {}", "2:1: import cycle: shop.proto -> shop.proto"},
		{proto3 + "message M { google.protobuf.Timestamp a = 1; }", "2:13: unknown type google.protobuf.Timestamp"},
		{proto3 + strings.Repeat("message M {", 101), "2:1111: brackets nest deeper than the limit of 100"},
		{
			proto3 + "message M {" + strings.Repeat("repeated ", 10_001) + "}",
			"2:90012: a declaration is longer than the limit",
		},
	}
	for _, test := range tests {
		_, err := testkit.TryCompile(t, test.text)
		if err == nil || !strings.HasPrefix(err.Error(), "shop.proto:"+test.want) {
			t.Errorf("%.90q gave %v, want %q", test.text, err, test.want)
		}
	}
}

func TestNamesResolveAsInProtoc(t *testing.T) {
	contract := testkit.Compile(t, `
-- shop.proto --
syntax = "proto3"; package a.b.c;
import "outer.proto";
message M {
  message Near {}
  enum Kind { Far = 0; }
  Near near = 1;
  Far far = 2;
  .a.Near absolute = 3;
  b.Relayed relayed = 4;
}
-- outer.proto --
syntax = "proto3"; package a;
import public "relayed.proto";
import "unseen.proto";
message Near {}
message Far {}
-- relayed.proto --
syntax = "proto3"; package a.b;
message Relayed {}
-- unseen.proto --
syntax = "proto3"; package a.b;
message Far {}
`)
	const want = `
field M 1 near M.Near
field M 2 far .a.Far
field M 3 absolute .a.Near
field M 4 relayed .a.b.Relayed
`
	if text := lockfile.Format(contract)["a.b.c"]; !strings.Contains(text, want) {
		t.Errorf("got\n%s", text)
	}
}
