// Package export writes a contract back out as .proto files, for a consumer
// that has no sources.
package export

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/jhump/protoreflect/v2/protoprint"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/runtime/protoimpl"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/witness/rebuild"
)

// Result is what Write did.
type Result struct {
	Files int
	// Stubs are the types that were known by name alone, and are written as
	// empty messages.
	Stubs []shape.Name
}

const heading = "// Rebuilt by wirefreeze from a wire contract. " +
	"Comments, options and oneof names are not the original ones.\n\n"

// Write fills a folder, which must be new or empty, with files that have the
// contract's wire shape. It also writes the further texts, each under its name.
func Write(c *shape.Contract, dir string, further map[string]string) (Result, error) {
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return Result{}, fmt.Errorf("%s: not empty; export writes only to a new or empty folder", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Result{}, err
	}
	protos, stubs, err := rebuild.Files(c)
	if err != nil {
		return Result{}, err
	}
	for _, fd := range protos {
		makePrintable(fd.GetMessageType(), fd.GetExtension())
	}
	files, err := link(protos)
	if err != nil {
		return Result{}, err
	}
	texts := map[string]string{}
	maps.Copy(texts, further)
	printer := protoprint.Printer{Compact: true, ForceFullyQualifiedNames: true}
	for _, file := range files {
		var text strings.Builder
		if err := printer.PrintProtoFile(file, &text); err != nil {
			return Result{}, fmt.Errorf("%s: %w", file.Path(), err)
		}
		texts[file.Path()] = heading + text.String()
	}
	for name, text := range texts {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return Result{}, err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return Result{}, err
		}
	}
	return Result{len(files), stubs}, nil
}

// link builds descriptors as generated code does, because protodesc refuses a
// MessageSet. They resolve their references when first used.
func link(protos []*descriptorpb.FileDescriptorProto) ([]protoreflect.FileDescriptor, error) {
	var files []protoreflect.FileDescriptor
	known := &registry{}
	for _, fd := range protos {
		raw, err := proto.Marshal(fd)
		if err != nil {
			return nil, err
		}
		files = append(files, protoimpl.DescBuilder{RawDescriptor: raw, FileRegistry: known}.Build().File)
	}
	return files, known.err
}

// registry adds protobuf's own files to those that are built. It records a
// conflict and does not return it, since the builder would panic.
type registry struct {
	protoregistry.Files
	err error
}

func (r *registry) RegisterFile(file protoreflect.FileDescriptor) error {
	r.err = errors.Join(r.err, r.Files.RegisterFile(file))
	return nil
}

func (r *registry) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if file, err := r.Files.FindFileByPath(path); err == nil {
		return file, nil
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

func (r *registry) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if d, err := r.Files.FindDescriptorByName(name); err == nil {
		return d, nil
	}
	return protoregistry.GlobalFiles.FindDescriptorByName(name)
}
