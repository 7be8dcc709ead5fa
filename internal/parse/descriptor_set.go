package parse

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// CompileDescriptors is Compile for compiled files. Those for which isInput is
// false serve as imports. Built-in files stand in for absent ones, as in Compile.
func CompileDescriptors(
	ctx context.Context,
	files []*descriptorpb.FileDescriptorProto,
	isInput func(*descriptorpb.FileDescriptorProto) bool,
	external shape.Patterns,
) (*shape.Contract, error) {
	byPath := make(map[string]*descriptorpb.FileDescriptorProto, len(files))
	sources := Sources{
		Load:     func(path string) (*File, error) { return Descriptor(byPath[path]) },
		Locate:   func(_, path string) (string, bool) { return path, byPath[path] != nil },
		External: external,
	}
	for _, fd := range files {
		if first := byPath[fd.GetName()]; first != nil {
			if proto.Equal(first, fd) {
				continue // Sets are often made by joining others.
			}
			return nil, fmt.Errorf("two different descriptors are named %q", fd.GetName())
		}
		byPath[fd.GetName()] = fd
		if isInput(fd) {
			sources.Inputs = append(sources.Inputs, fd.GetName())
		}
	}
	return Compile(ctx, sources)
}
