package server

import (
	"context"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/service"
)

const (
	// maxSmallRequest bounds a form, and a call that takes no input. docs/api.md states it.
	maxSmallRequest = 64 << 10
	// concurrentUploads is how many calls may hold a large request. Others wait for their turn.
	concurrentUploads = 16
)

// limitUploads makes a call that takes an input wait, before its request is read.
func (s *Server) limitUploads(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		if takesInput(spec) {
			select {
			case s.uploads <- struct{}{}:
				defer func() { <-s.uploads }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return next(ctx, spec, stream)
	}
}

// takesInput reports whether a call can carry sources.
func takesInput(spec connect.Spec) bool {
	method, ok := spec.Schema.(protoreflect.MethodDescriptor)
	if !ok {
		return false
	}
	fields := method.Input().Fields()
	return fields.ByName("files") != nil || fields.ByName("old") != nil
}

func transportOptions() []connecthttp.Option {
	json := connectproto.NewJSONCodec()
	json.MarshalOptions.EmitDefaultValues = true // So that a script finds "passed": false.
	json.UnmarshalOptions.DiscardUnknown = false // A misspelt "line" must not check against main.
	return []connecthttp.Option{
		connecthttp.WithCodecs(countingCodec{connectproto.NewBinaryCodec()}, countingCodec{json}),
		connecthttp.WithCompressMinBytes(1024),
		connecthttp.WithReadMaxBytes(maxSmallRequest),
		connecthttp.WithConditionalOptions(func(spec connect.Spec) []connecthttp.Option {
			if takesInput(spec) {
				return []connecthttp.Option{connecthttp.WithReadMaxBytes(service.MaxUpload)}
			}
			return nil
		}),
	}
}
