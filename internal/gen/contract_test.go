package gen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	api "github.com/wirefreeze/wirefreeze/internal/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func expectSame(t *testing.T, before *shape.Contract, advice string) {
	t.Helper()
	var changes []string
	for _, f := range compat.Compare(before, testkit.Load(t, testkit.Root()), nil).Findings {
		changes = append(changes, string(f.Subject)+" "+f.Title)
	}
	if changes != nil {
		t.Errorf("%s:\n%s", advice, strings.Join(changes, "\n"))
	}
}

func TestOwnContractIsFrozen(t *testing.T) {
	folder, err := lockfile.Open(t.Context(), filepath.Join(testkit.Root(), "frozen"))
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, folder.Contract, "contracts/ differs from frozen/; run go run ./cmd/wirefreeze check")
}

func TestGeneratedCodeIsCurrent(t *testing.T) {
	var files []*descriptorpb.FileDescriptorProto
	protoregistry.GlobalFiles.RangeFilesByPackage(api.File_wirefreeze_v1_report_proto.Package(), func(fd protoreflect.FileDescriptor) bool {
		files = append(files, protodesc.ToFileDescriptorProto(fd))
		return true
	})
	generated, err := parse.CompileDescriptors(t.Context(), files, func(*descriptorpb.FileDescriptorProto) bool { return true }, nil)
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, generated, "contracts/ differs from the generated code; run go generate ./internal/gen")
}
