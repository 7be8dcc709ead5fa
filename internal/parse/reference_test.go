package parse_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestShapeEqualsTheFullCompilersOnCases(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		for _, side := range []string{"old", "new"} {
			dir := filepath.Join(c.Dir, side)
			testkit.AddCommonTypes(t, dir)
			isVendored := func(file string) bool { return strings.HasPrefix(file, "vendor/") }
			files := slices.DeleteFunc(testkit.ProtoFiles(t, dir), isVendored)
			text, err := os.ReadFile(filepath.Join(dir, files[0]))
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(string(text), `"google/rpc`) {
				t.Skip("the full compiler does not have this import built in")
			}
			compareWithReference(t, dir, files)
		}
	})
}

func TestShapeEqualsTheFullCompilersOnLiterals(t *testing.T) {
	dir := filepath.Join(testkit.Root(), "testdata", "literals")
	compareWithReference(t, dir, testkit.ProtoFiles(t, dir))
}

func TestShapeEqualsTheFullCompilersOnCorpus(t *testing.T) {
	for _, name := range []string{"opentelemetry", "temporal", "protobuf-go", "googleapis"} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Corpus(t, name)
			if name == "googleapis" && testkit.RaceDetector {
				t.Skip("too large for the full compiler under the race detector")
			}
			files := slices.DeleteFunc(testkit.ProtoFiles(t, dir), func(file string) bool {
				return name == "temporal" && !strings.HasPrefix(file, "temporal/") // Its buf.yaml excludes the rest.
			})
			compareWithReference(t, dir, files)
		})
	}
}

func compareWithReference(t *testing.T, dir string, files []string) {
	t.Helper()
	ours := testkit.Load(t, dir)
	set, objections := testkit.Reference(t, dir, files)
	for _, objection := range objections {
		// protoc has message sets, and lets unrelated files give two options one number.
		// The reference gives its objections only as text.
		isMessageSet := strings.Contains(objection, "message set")
		isSharedNumber := strings.Contains(objection, "test_extension.proto: field number")
		if !isMessageSet && !isSharedNumber {
			t.Errorf("the reference objects: %s", objection)
		}
	}
	slices.Sort(files)
	isInput := func(fd *descriptorpb.FileDescriptorProto) bool {
		_, found := slices.BinarySearch(files, fd.GetName())
		return found
	}
	theirs, err := parse.CompileDescriptors(t.Context(), set.GetFile(), isInput, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Split(lockfile.Format(ours).Join(), "\n")
	want := strings.Split(lockfile.Format(theirs).Join(), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("sources give %q where descriptors give %q", got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("sources give %d lines and descriptors %d", len(got), len(want))
	}
	compareWithRuntime(t, ours, set)
}
