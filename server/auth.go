package server

import (
	"context"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1/wirefreezev1connect"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

// authenticate runs before the request is read, so a stranger costs one query.
// Reflection is open: it shows only this program's own schema.
func (s *Server) authenticate(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		if !strings.HasPrefix(spec.Procedure, "/"+wirefreezev1connect.ContractServiceName+"/") {
			return next(ctx, spec, stream)
		}
		call, _ := connect.CallInfoForServerContext(ctx)
		token, err := s.service.Authenticate(ctx, call.RequestHeader().Get("Authorization"))
		if err != nil {
			return err
		}
		service.CallerOf(ctx).Token = token
		return next(ctx, spec, stream)
	}
}
