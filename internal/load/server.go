package load

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/compat"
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
	serves := func(service shape.Name) bool { return slices.Contains(schema.Services, protoreflect.FullName(service)) }
	all, err := parse.CompileDescriptors(ctx, schema.Files, func(fd *descriptorpb.FileDescriptorProto) bool {
		return !parse.IsCommon(fd.GetName()) || slices.ContainsFunc(fd.GetService(), func(s *descriptorpb.ServiceDescriptorProto) bool {
			return serves(shape.Name(fd.GetPackage()).Append(s.GetName()))
		})
	}, l.Config.External)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return all.Served(func(r *shape.RPC) bool { return serves(r.Service()) }), nil
}

// Pair is Beside for two contracts that may both be partial.
func Pair(before, after *shape.Contract) (*shape.Contract, *shape.Contract) {
	if after.Partial {
		before = Beside(before, shape.NewContract())
		return before, Beside(after, before)
	}
	return Beside(before, after), after
}

// Beside returns a contract as it is to be compared with another. That changes
// only a server's: what reflection cannot show is taken from the other, and the
// services that frameworks add are left out unless the other has them.
func Beside(c, other *shape.Contract) *shape.Contract {
	if !c.Partial {
		return c
	}
	wanted := map[shape.Name]bool{}
	for _, r := range other.RPCs {
		wanted[r.Service()] = true
	}
	return compat.Complete(c.Served(func(r *shape.RPC) bool {
		return wanted[r.Service()] || !reflection.IsInfrastructure(string(r.Service()))
	}), other)
}
