package load_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func wantSame(t *testing.T, what string, got, want *shape.Contract) {
	t.Helper()
	gotLines := strings.Split(lockfile.Format(got).Join(), "\n")
	wantLines := strings.Split(lockfile.Format(want).Join(), "\n")
	for i := range max(len(gotLines), len(wantLines)) {
		if a, b := gotLines[min(i, len(gotLines)-1)], wantLines[min(i, len(wantLines)-1)]; a != b {
			t.Errorf("%s has %q where the sources have %q", what, a, b)
			return
		}
	}
}

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.2000s", program, err, out)
	}
}

// wantExported holds an export to having the same shape, and returns its folder.
func wantExported(t *testing.T, c *shape.Contract) string {
	t.Helper()
	dir := t.TempDir()
	if _, err := project.Export(c, dir); err != nil {
		t.Fatal(err)
	}
	wantSame(t, "the export", testkit.Load(t, dir), c)
	return dir
}

func TestExportKeepsTheShapeAndCompiles(t *testing.T) {
	check := func(t *testing.T, c *shape.Contract) {
		dir := wantExported(t, c)
		if _, objections := testkit.Reference(t, dir, testkit.ProtoFiles(t, dir)); objections != nil {
			t.Errorf("the compiler objects: %q", objections)
		}
	}
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		check(t, testkit.Load(t, c.Dir, "old"))
		if after := testkit.Load(t, c.Dir, "new"); !after.Empty() {
			check(t, after)
		}
	})
	t.Run("literals", func(t *testing.T) {
		check(t, testkit.Load(t, filepath.Join(testkit.Root(), "testdata", "literals")))
	})
	t.Run("packages in a circle", func(t *testing.T) {
		check(t, testkit.Compile(t, `
-- a1.proto --
syntax = "proto3"; package a; message Leaf { enum Kind { KIND_UNSPECIFIED = 0; } }
-- b.proto --
syntax = "proto3"; package b; import "a1.proto"; message Branch { a.Leaf leaf = 1; }
-- a2.proto --
syntax = "proto3"; package a; import "b.proto"; import "vendor/c.proto";
message Tree { b.Branch branch = 1; c.Outer.Inner inner = 2; }
-- upper.proto --
syntax = "proto3"; package A; message Other {}
-- vendor/c.proto --
syntax = "proto3"; package c; message Outer { message Inner {} int32 unreached = 1; }
`))
	})
}

func TestEveryInputGivesOneShapeOnCorpus(t *testing.T) {
	for _, name := range []string{"opentelemetry", "temporal", "protobuf-go", "googleapis"} {
		t.Run(name, func(t *testing.T) {
			if name == "googleapis" && testkit.RaceDetector {
				t.Skip("too large for the race detector")
			}
			dir := testkit.Corpus(t, name)
			out := t.TempDir()
			testkit.NeedProtoc(t)
			sources := testkit.Load(t, dir)
			files := testkit.ProtoFiles(t, dir)
			// temporal's buf.yaml excludes these, and still imports them.
			inputs := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
				return name == "temporal" && !strings.HasPrefix(file, "temporal/")
			})
			setPath := filepath.Join(out, "set.pb")
			run(t, dir, "protoc", append([]string{"--include_imports", "-o", setPath}, inputs...)...)
			wantSame(t, "protoc's set", testkit.Load(t, dir, setPath), sources)

			images := []string{"image.binpb", "image.json.gz"}
			if name == "googleapis" {
				images = images[:1]
			}
			for _, image := range images {
				args := []string{"build", "--config", `{"version":"v2"}`, "--exclude-source-info"}
				args = append(args, "-o", filepath.Join(out, image))
				built := sources
				switch name {
				case "temporal":
					args = append(args, "--path", "temporal")
				case "protobuf-go":
					// Its options share numbers with another file's, which only buf refuses.
					const refused = "internal/testprotos/test3/test_extension.proto"
					args = append(args, "--exclude-path", refused)
					others := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file == refused })
					built = testkit.Load(t, dir, others...)
				}
				run(t, dir, testkit.NeedTool(t, "buf"), args...)
				wantSame(t, image, testkit.Load(t, out, image), built)
			}

			data, err := os.ReadFile(setPath)
			set := &descriptorpb.FileDescriptorSet{}
			if err != nil || proto.Unmarshal(data, set) != nil {
				t.Fatal("cannot read protoc's set", err)
			}
			live := testkit.Load(t, out, "grpc://"+testkit.Serve(t, set, testkit.ReflectionV1))
			served := sources.Served(func(*shape.RPC) bool { return true })
			if len(live.Messages) != len(served.Messages) || len(live.Enums) != len(served.Enums) {
				t.Errorf("the server shows %d messages and %d enums, want %d and %d",
					len(live.Messages), len(live.Enums), len(served.Messages), len(served.Enums))
			}
			wantSame(t, "the server", load.CompleteFrom(live, served), served)

			exported := wantExported(t, sources)
			output := []string{"-o", filepath.Join(out, "exported.pb")}
			run(t, exported, "protoc", append(output, testkit.ProtoFiles(t, exported)...)...)
		})
	}
}
