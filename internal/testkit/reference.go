package testkit

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/bufbuild/protocompile/experimental/fdp"
	"github.com/bufbuild/protocompile/experimental/incremental"
	"github.com/bufbuild/protocompile/experimental/incremental/queries"
	"github.com/bufbuild/protocompile/experimental/ir"
	"github.com/bufbuild/protocompile/experimental/report"
	"github.com/bufbuild/protocompile/experimental/source"
	"github.com/jhump/protoreflect/v2/protoprint"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// ProtoFiles lists the .proto files below dir, relative to it.
func ProtoFiles(t testing.TB, dir string) []string {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".proto" {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// Reference compiles files in dir, and their imports, with protocompile's full
// compiler. It returns the compiler's errors too, since it gives descriptors
// for sources that it objects to.
func Reference(t testing.TB, dir string, files []string) (*descriptorpb.FileDescriptorSet, []string) {
	t.Helper()
	results, diagnostics, err := incremental.Run(t.Context(), incremental.New(), queries.Link{
		Opener:    &source.Openers{&source.FS{FS: os.DirFS(dir)}, source.WKTs()},
		Session:   new(ir.Session),
		Workspace: source.NewWorkspace(files...),
	})
	if err != nil {
		t.Fatal(err)
	}
	var objections []string
	for _, d := range diagnostics.Diagnostics {
		if d.Level() <= report.Error {
			objections = append(objections, d.File()+": "+d.Message())
		}
	}
	if results[0].Fatal != nil {
		t.Fatal(results[0].Fatal, objections)
	}
	// The trip through bytes turns options from unknown fields into values.
	data, err := fdp.DescriptorSetBytes(results[0].Value)
	if err != nil {
		t.Fatal(err)
	}
	set := &descriptorpb.FileDescriptorSet{}
	if err := proto.Unmarshal(data, set); err != nil {
		t.Fatal(err)
	}
	return set, objections
}

var importOfCommonType = regexp.MustCompile(`import "(google/type/[a-z_]+\.proto)"`)

// AddCommonTypes writes into dir the files of google.type that its sources import.
// wirefreeze has those built in, and other compilers do not.
func AddCommonTypes(t testing.TB, dir string) {
	t.Helper()
	for _, name := range ProtoFiles(t, dir) {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range importOfCommonType.FindAllSubmatch(text, -1) {
			file, err := protoregistry.GlobalFiles.FindFileByPath(string(match[1]))
			if err != nil {
				t.Fatal(err)
			}
			files := []protoreflect.FileDescriptor{file}
			if err := new(protoprint.Printer).PrintProtosToFileSystem(files, dir); err != nil {
				t.Fatal(err)
			}
		}
	}
}
