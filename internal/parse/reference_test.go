package parse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestShapeEqualsTheFullCompilersOnCases(t *testing.T) {
	testkit.EachCase(t, func(t *testing.T, c testkit.Case) {
		for _, side := range []string{"old", "new"} {
			dir := filepath.Join(c.Dir, side)
			files := slices.DeleteFunc(testkit.ProtoFiles(t, dir), func(file string) bool { return strings.HasPrefix(file, "vendor/") })
			if text, _ := os.ReadFile(filepath.Join(dir, files[0])); strings.Contains(string(text), `"google/rpc`) {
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
		if !strings.Contains(objection, "message set") && !strings.Contains(objection, "test_extension.proto: field number") {
			t.Errorf("the reference objects: %s", objection)
		}
	}
	slices.Sort(files)
	theirs, err := parse.CompileDescriptors(t.Context(), set.GetFile(), func(fd *descriptorpb.FileDescriptorProto) bool {
		_, isInput := slices.BinarySearch(files, fd.GetName())
		return isInput
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	got, want := strings.Split(lockfile.Format(ours).Join(), "\n"), strings.Split(lockfile.Format(theirs).Join(), "\n")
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

// compareWithRuntime holds our feature resolution to protobuf-go's, since the
// path from descriptors shares that code with the path from text.
func compareWithRuntime(t *testing.T, ours *shape.Contract, set *descriptorpb.FileDescriptorSet) {
	t.Helper()
	registry := &protoregistry.Files{}
	refused := map[string]bool{}
	for _, fd := range set.GetFile() {
		file, err := protodesc.NewFile(fd, registry)
		if err == nil {
			err = registry.RegisterFile(file)
		}
		// protobuf-go refuses message sets, and so the files that import them.
		refused[fd.GetName()] = err != nil
		if err != nil && !strings.Contains(err.Error(), "MessageSet") && !slices.ContainsFunc(fd.GetDependency(), func(path string) bool { return refused[path] }) {
			t.Errorf("%s: %v", fd.GetName(), err)
		}
	}
	for _, e := range ours.Enums {
		if d, err := registry.FindDescriptorByName(protoreflect.FullName(e.Name)); err == nil && d.(protoreflect.EnumDescriptor).IsClosed() != e.Closed {
			t.Errorf("%s: closed is %v", e.Name, e.Closed)
		}
	}
	for _, m := range ours.Messages {
		for i := range m.Fields {
			f := &m.Fields[i]
			if d, err := registry.FindDescriptorByName(protoreflect.FullName(f.FullName(m.Name))); err == nil {
				if got, want := ourFacts(f), runtimeFacts(d.(protoreflect.FieldDescriptor), f); got != want {
					t.Errorf("%s: we have %s, the runtime has %s", d.FullName(), got, want)
				}
			}
		}
	}
}

const factsFormat = "%d %s json=%s presence=%v required=%v list=%v map=%v packed=%v delimited=%v utf8=%v oneof=%v default=%q"

func ourFacts(f *shape.Field) string {
	return fmt.Sprintf(factsFormat, f.Number, f.Type, f.JSONName,
		f.Cardinality == shape.Optional || f.Cardinality == shape.Required, f.Cardinality == shape.Required,
		f.Cardinality == shape.Repeated, f.Cardinality == shape.Map, f.Packed, f.Delimited,
		f.Type.Kind == shape.String && !f.UncheckedUTF8, f.Oneof != 0, f.Default)
}

func runtimeFacts(d protoreflect.FieldDescriptor, ours *shape.Field) string {
	value := d
	if d.IsMap() {
		value = d.MapValue()
	}
	typeName, defaultText := value.Kind().String(), ""
	switch {
	case value.Message() != nil:
		typeName = string(value.Message().FullName())
	case value.Enum() != nil:
		if typeName = string(value.Enum().FullName()); d.Cardinality() != protoreflect.Repeated {
			defaultText, _ = shape.CanonicalDefault(shape.EnumKind, fmt.Sprint(d.Default().Enum()))
		}
	case d.HasDefault() && d.Kind() == protoreflect.BytesKind:
		defaultText = string(d.Default().Bytes())
	case d.HasDefault():
		kind, _ := shape.ScalarKind(typeName)
		defaultText, _ = shape.CanonicalDefault(kind, fmt.Sprint(d.Default().Interface()))
	}
	checksUTF8 := value.Syntax() == protoreflect.Proto3
	if feature, ok := value.(interface{ EnforceUTF8() bool }); ok && value.Syntax() == protoreflect.Editions {
		checksUTF8 = feature.EnforceUTF8()
	} else if value.Syntax() == protoreflect.Editions {
		checksUTF8 = !ours.UncheckedUTF8 // protobuf-go does not resolve this feature for extensions.
	}
	return fmt.Sprintf(factsFormat, d.Number(), typeName, d.JSONName(), d.HasPresence(), d.Cardinality() == protoreflect.Required,
		d.IsList(), d.IsMap(), d.IsPacked(), d.Kind() == protoreflect.GroupKind,
		value.Kind() == protoreflect.StringKind && checksUTF8, d.ContainingOneof() != nil && d.ContainingOneof().Fields().Len() > 1, defaultText)
}
