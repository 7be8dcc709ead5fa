package lockfile_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestLocatedTextKeepsEveryPosition(t *testing.T) {
	written := testkit.Compile(t, `-- a "b".proto --
edition = "2023";
package shop.v1;
message Aisle { extensions 100 to 200; }
enum State {
  STATE_NEW = 0;
}
message Zone { int32 id = 1; }
-- shop.proto --
syntax = "proto2";
package shop.v1;
import 'a "b".proto';
service Shop {
  rpc Get(Order) returns (Order);
}
message Order {
  optional State state = 1;
    message Line { map<string, int32> counts = 1; }
}
extend Aisle { optional bool lit = 100; }
-- other.proto --
syntax = "proto3";
message Loose { bool on = 1; }
`)
	text := lockfile.FormatLocated(written)
	read, err := lockfile.Parse("upload", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if !reflect.DeepEqual(read, written) {
		t.Errorf("the contract read back differs from the one that gave\n%s", text)
	}
	if plain := lockfile.Format(read).Join(); strings.Contains(plain, "#@") {
		t.Errorf("plain text has positions:\n%s", plain)
	}
}

func TestAMalformedLocationIsAComment(t *testing.T) {
	for _, comment := range []string{"#@ 7 3", `#@ seven 3 "a.proto"`, `#@ -7 3 "a.proto"`, `#@ 7 3 "a.proto" more`} {
		c, err := lockfile.Parse("upload", "wirefreeze 1\npackage a\n"+comment+"\nmessage M\n")
		if err != nil {
			t.Fatal(err)
		}
		if pos := c.Messages["a.M"].Pos; pos.File != "upload" || pos.Line != 4 {
			t.Errorf("after %s, the message is at %v", comment, pos)
		}
	}
}
