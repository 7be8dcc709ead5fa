package parse_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite testdata/legal/*.wire from protoc's descriptors")

// tryProtoc returns the shape of protoc's descriptors for one file. If protoc
// refuses the file, it returns nil and what protoc says.
func tryProtoc(t *testing.T, text string) (contract *shape.Contract, complaint string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop.proto"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "protoc", "--include_imports", "-o", "set.pb", "shop.proto")
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return nil, string(output)
	}
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Load(t, dir, "set.pb"), ""
}

// protoc is tryProtoc for a file that must be legal.
func protoc(t *testing.T, text string) *shape.Contract {
	t.Helper()
	contract, complaint := tryProtoc(t, text)
	if contract == nil {
		t.Fatalf("protoc refuses the file: %.2000s", complaint)
	}
	return contract
}

func frozenText(c *shape.Contract) string { return lockfile.Format(c).Join() }

// wantText reports the first line in which a contract differs from a frozen text.
func wantText(t *testing.T, c *shape.Contract, text string) {
	t.Helper()
	got := strings.Split(frozenText(c), "\n")
	want := strings.Split(text, "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("got %q, want %q", got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// eachLegalFile gives test a file's text, and the path of the shape that protoc gave it.
func eachLegalFile(t *testing.T, test func(t *testing.T, text, wirePath string)) {
	t.Helper()
	for _, path := range testkit.Testdata(t, "legal/*.proto") {
		stem := strings.TrimSuffix(path, ".proto")
		t.Run(filepath.Base(stem), func(t *testing.T) { test(t, readFile(t, path), stem+".wire") })
	}
}

func TestLegalFilesEqualProtocsDescriptors(t *testing.T) {
	testkit.NeedProtoc(t)
	eachLegalFile(t, func(t *testing.T, text, wirePath string) {
		theirs := frozenText(protoc(t, text))
		if *update {
			if err := os.WriteFile(wirePath, []byte(theirs), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		wantText(t, testkit.Compile(t, text), theirs)
	})
}

func TestLegalFilesHaveTheirRecordedShapes(t *testing.T) {
	eachLegalFile(t, func(t *testing.T, text, wirePath string) {
		recorded := readFile(t, wirePath)
		wantText(t, testkit.Compile(t, text), recorded)
		wantText(t, testkit.Load(t, filepath.Dir(wirePath), filepath.Base(wirePath)), recorded)
	})
}

func TestBytesThatAreNotUTF8KeepTheirValues(t *testing.T) {
	text := proto2 + "/* \xe9 */ message M { optional bytes a = 1 [default = '\xe9\xe8\uFFFD']; }"
	if got := testkit.Compile(t, text).Messages["p.M"].Fields[0].Default; got != "\xe9\xe8\uFFFD" {
		t.Errorf("the default is %q", got)
	}
}

func TestLinesMayEndInCRWhereNoCommentIs(t *testing.T) {
	if testkit.Compile(t, "option go_package = 'a//b';\rmessage M {}\r").Messages["M"] == nil {
		t.Error("the message is missing")
	}
}
