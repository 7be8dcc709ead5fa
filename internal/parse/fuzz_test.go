package parse_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// FuzzText holds any text to this: the parser says of the compacted file what it
// says of the whole one, the cache's encoding loses nothing, and a shape that
// compiles survives frozen text.
func FuzzText(f *testing.F) {
	cases, _ := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "cases", "*.txtar"))
	for _, name := range cases {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(archive.Files[len(archive.Files)-1].Data)
	}
	literals, _ := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "literals", "*.proto"))
	for _, name := range literals {
		data, _ := os.ReadFile(name)
		f.Add(data)
	}
	for _, body := range []string{
		`int32 a = 1 [(x.y) = Z, (x).w = "s"];`, `int32/* é */a/*
		*/=1 [(x) = Z] ; // "`, `int32 a = 1 [(x) = Z, json_name = "b"];`, `int32 a = 1 [(x) = Z,];`, `int32 a = 1 [(x) = "\q"];`,
		`option (o) = 1 [(x) = Z];`, `option (o) = { a: 1 [x.y]: 2 };`, `int32 a = 1 [(x) = Z] [(x) = Z];`, `message N = 1 [(x) = Z];`,
		`reserved 1 [(x) = Z];`, `enum E { A = 0 [(x) = Z]; }`, `int32 a = 1; /*/ `, "// \x00\n",
	} {
		f.Add([]byte(`syntax = "proto3"; message M { ` + body + "\n}"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text := textfile.Decode(data)
		file, err := parse.Text("f.proto", text)
		whole, wholeErr := parse.Uncompacted("f.proto", text)
		if (err == nil) != (wholeErr == nil) || !reflect.DeepEqual(file, whole) {
			t.Fatalf("compacted, it gives %v (%v); whole, %v (%v)", file, err, whole, wholeErr)
		}
		if err != nil {
			return
		}
		decoded, ok := parse.Decode("f.proto", string(file.Encode()))
		if !ok {
			t.Fatal("its encoding does not decode")
		}
		direct, cached := compileOne(file), compileOne(decoded)
		if direct == nil || direct.Empty() {
			return
		}
		located := lockfile.FormatLocated(direct)
		if got := lockfile.FormatLocated(cached); got != located {
			t.Fatalf("the cache turns\n%s\ninto\n%s", located, got)
		}
		frozen, err := lockfile.Parse("f.wire", located)
		if err != nil {
			t.Fatalf("%v in\n%s", err, located)
		}
		if findings := testkit.Compare(t, frozen, direct).Findings; len(findings) > 0 {
			t.Fatalf("after a freeze, %s %s", findings[0].Subject, findings[0].Title)
		}
	})
}

func compileOne(file *parse.File) *shape.Contract {
	c, _ := parse.Compile(context.Background(), parse.Sources{
		Inputs: []string{file.Path}, External: shape.Patterns{"*"},
		Load:   func(string) (*parse.File, error) { return file, nil },
		Locate: func(string, string) (string, bool) { return "", false },
	})
	return c
}
