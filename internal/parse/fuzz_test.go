package parse_test

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// trickyBodies are message bodies on which compacting could go wrong.
var trickyBodies = []string{
	`int32 a = 1 [(x.y) = Z, (x).w = "s"];`,
	"int32/* é */a/*\n\t\t*/=1 [(x) = Z] ; // \"",
	`int32 a = 1 [(x) = Z, json_name = "b"];`,
	`int32 a = 1 [(x) = Z,];`,
	`int32 a = 1 [(x) = "\q"];`,
	`option (o) = 1 [(x) = Z];`,
	`option (o) = { a: 1 [x.y]: 2 };`,
	`int32 a = 1 [(x) = Z] [(x) = Z];`,
	`message N = 1 [(x) = Z];`,
	`reserved 1 [(x) = Z];`,
	`enum E { A = 0 [(x) = Z]; }`,
	`int32 a = 1; /*/ `,
	"// \x00\n",
	`repeated int32 a = 1 [(google.protobuf.FieldOptions.packed) = Z];`,
	`int32 a = 1 [(google.protobuf.FieldOptions.features).field_presence = EXPLICIT];`,
	`int32 a = 1 [(x) = "\ud800" 'b', (y) = 0.01e-3];`,
	"option (o) = -{ a: 1; [b]: 2 # } \n;",
	"reserved 1\nto\n2, 3; reserved 'a',\n'';",
	"repeated . /**/ stream\n. to a = 1;",
}

func addSeeds(f *testing.F) {
	for _, name := range testkit.Testdata(f, "cases/*.txtar") {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(archive.Files[len(archive.Files)-1].Data)
	}
	files := slices.Concat(testkit.Testdata(f, "literals/*.proto"), testkit.Testdata(f, "legal/*.proto"))
	for _, name := range files {
		data, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	for _, body := range trickyBodies {
		f.Add([]byte(`syntax = "proto3"; message M { ` + body + "\n}"))
	}
}

// FuzzScan checks that compacting changes neither the facts of a file, positions
// included, nor whether it is accepted. Respelling is meant to change what the
// parser makes of a file, so both sides have it, and it is held to protoc instead.
func FuzzScan(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		text := textfile.DecodeVerbatim(data)
		if respelled := parse.Respell(text); len(respelled) != len(text) {
			t.Fatalf("respelling moves offsets: %q", respelled)
		}
		short, whole, err := parse.BothForms("f.proto", text)
		if err != nil {
			return // It is past a limit or has a stray token, which the parser must not be left to judge.
		}
		shortFile, shortErr := short()
		wholeFile, wholeErr := whole()
		if (shortErr == nil) != (wholeErr == nil) || !reflect.DeepEqual(shortFile, wholeFile) {
			t.Fatalf("compacted, it gives %v (%v); whole, %v (%v)", shortFile, shortErr, wholeFile, wholeErr)
		}
	})
}

// FuzzText checks two things of any text: the cache's encoding loses nothing, and
// a shape that compiles survives frozen text.
func FuzzText(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parse.Text("f.proto", textfile.DecodeVerbatim(data))
		if err != nil {
			return
		}
		decoded, ok := parse.Decode("f.proto", string(file.Encode()))
		if !ok || !reflect.DeepEqual(decoded, file) {
			t.Fatalf("encoding turns %+v into %+v", file, decoded)
		}
		direct, err := compileAlone(t, file)
		if err != nil || direct.Empty() {
			return
		}
		located := lockfile.FormatLocated(direct)
		frozen, err := lockfile.Parse("f.wire", located)
		if err != nil {
			t.Fatalf("%v in\n%s", err, located)
		}
		if findings := testkit.Compare(t, frozen, direct).Findings; len(findings) > 0 {
			t.Fatalf("after a freeze, %s %s", findings[0].Subject, findings[0].Title)
		}
	})
}

func compileAlone(t *testing.T, file *parse.File) (*shape.Contract, error) {
	return parse.Compile(t.Context(), parse.Sources{
		Inputs:   []string{file.Path},
		External: shape.Patterns{"*"},
		Load:     func(string) (*parse.File, error) { return file, nil },
		Locate:   func(string, string) (string, bool) { return "", false },
	})
}
