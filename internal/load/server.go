package load

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/load/reflection"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// server returns a partial contract: what a running server's services reach.
func (l *Loader) server(ctx context.Context, address string) (*shape.Contract, error) {
	schema, err := reflection.Fetch(ctx, address, l.Headers)
	if err != nil {
		return nil, err
	}
	serves := func(service shape.Name) bool {
		return slices.Contains(schema.Services, protoreflect.FullName(service))
	}
	isInput := func(file *descriptorpb.FileDescriptorProto) bool {
		for _, service := range file.GetService() {
			if serves(shape.Name(file.GetPackage()).Append(service.GetName())) {
				return true
			}
		}
		return !parse.IsCommon(file.GetName())
	}
	all, err := parse.CompileDescriptors(ctx, schema.Files, isInput, l.Settings.External)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	served := all.Served(func(r *shape.RPC) bool { return serves(r.Service()) })
	if Standalone(served).Empty() {
		served.EmptyPackages = map[shape.Name]bool{}
		for _, service := range schema.Services {
			if !reflection.IsInfrastructure(string(service)) {
				served.EmptyPackages[shape.Name(service).Parent()] = true
			}
		}
	}
	return served, nil
}
