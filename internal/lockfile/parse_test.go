package lockfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestDamageIsRefusedByLine(t *testing.T) {
	const head = "wirefreeze 1\npackage shop\nmessage O\n"
	for text, want := range map[string]string{
		"":                                   "f:1: the frozen file is empty",
		"wirefreeze 1\n":                     "f:1: the frozen file is empty or cut short",
		"syntax = \"proto3\";":               "f:1: not a frozen file",
		"wirefreeze 3\npackage shop\n":       "f:1: frozen format 3 is newer",
		"wirefreeze 1\nmessage O\n":          `f:2: expected "package"`,
		head + "<<<<<<< HEAD\n":              "f:4: unresolved merge conflict",
		head + "=======\n":                   "f:4: unresolved merge conflict",
		head + "feild O 1 id string":         `f:4: unknown kind of fact "feild"`,
		head + "field O 1 id":                "f:4: expected a name, but the line ends",
		head + "field O one id string":       `f:4: expected a number, found "one"`,
		head + "field O 0 id string":         "f:4: 0 is not a field number",
		head + "field O 1 id string shiny":   `f:4: unexpected "shiny"`,
		head + "field O 1 id bool expanded":  "f:4: an attribute does not apply",
		head + "field O 1 n int32 default=x": `f:4: "x" is not a default`,
		head + "field P 1 id string":         "f:4: no line above declares message shop.P",
		head + "field O 1 line Line":         "f:4: no line declares message shop.Line",
		head + "field O 1 id stri":           "f:4: no line declares message shop.stri",
		head + "message O":                   "f:4: shop.O is declared twice",
		head + "enum E":                      "f:4: enum shop.E has no values",
		head + "oneof O a b":                 "f:4: shop.O has no optional field a",
		head + "reserved O 9 to 2":           "f:4: the range ends before it starts",
		head + "accepted 1f r O \"open":      "f:4: malformed quoted text",
		head + "rpc S.M(O) returns (O":       `f:4: expected ")", but the line ends`,
		head + head:                          "f:5: package shop is also frozen at f:2",

		head + "retired O@two 1 a string": "f:4: expected a place",
		head + "retired O@02 1 a string":  "f:4: expected a place",
		head + "retired-message .x.O":     "f:4: x.O is not in package shop",

		head + "records":                   "f:4: expected a family's name, but the line ends",
		head + "records a/b":               `f:4: expected a family's name, found "a/b"`,
		head + "records a b":               `f:4: unexpected "b"`,
		head + `fact a O "x"`:              `f:4: no line above says "records a"`,
		head + "records b\nfact a O \"x\"": `f:5: no line above says "records a"`,
		head + "records a\nfact a \"x\"":   "f:5: expected a name",
		head + "records a\nfact a O x":     "f:5: expected text in double quotes",

		head + "records a\nwirefreeze 1\npackage b\nfact a O \"x\"": `f:7: no line above says "records a"`,

		head + "field O 1 a string\nfield O 1 b string": "f:5: two facts for number 1 of shop.O; the other is at f:4",

		head + "field O 1 a string\nfield O 2 a string":         "f:5: two facts for the name a in shop.O",
		head + "field O 1 a string\nretired O 1 b string":       "f:5: two facts for number 1 of shop.O",
		head + "field O 1 a string\nreserved O 1":               "f:4: number 1 of shop.O is both in use and reserved",
		head + "enum E\nvalue E 0 A\nvalue E 0 B":               "f:6: two facts for number 0 of shop.E",
		head + "rpc S.M(O) returns (O)\nrpc S.M(O) returns (O)": "f:5: two facts for rpc shop.S.M",
	} {
		if _, err := lockfile.Parse("f", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

// Each sample has every kind of fact and attribute that its format brought. It must
// never be edited: files like it are in users' repositories.
func TestEveryFormatOpensWhole(t *testing.T) {
	for version := 1; version <= lockfile.Version; version++ {
		name := fmt.Sprintf("frozen-%d.wire", version)
		text, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "formats", name))
		if err != nil {
			t.Fatal(err)
		}
		contract, err := lockfile.Parse(name, string(text))
		if err != nil {
			t.Fatal(err)
		}
		if again := lockfile.Format(contract).Join(); again != string(text) {
			t.Errorf("%s was written back as\n%s", name, again)
		}
	}
}
