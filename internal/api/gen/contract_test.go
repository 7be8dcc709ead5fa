package gen_test

import (
	"testing"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestGeneratedCodeIsCurrent(t *testing.T) {
	var files []*descriptorpb.FileDescriptorProto
	pkg := api.File_wirefreeze_v1_report_proto.Package()
	protoregistry.GlobalFiles.RangeFilesByPackage(pkg, func(fd protoreflect.FileDescriptor) bool {
		files = append(files, protodesc.ToFileDescriptorProto(fd))
		return true
	})
	isInput := func(*descriptorpb.FileDescriptorProto) bool { return true }
	generated, err := parse.CompileDescriptors(t.Context(), files, isInput, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range testkit.Compare(t, generated, testkit.Load(t, testkit.Root())).Findings {
		t.Errorf("%s %s; run go generate ./internal/api/gen", f.Subject, f.Title)
	}
}
