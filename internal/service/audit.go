package service

import (
	"context"
	"fmt"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// audit records what the caller did, in the transaction that does it.
func audit(ctx context.Context, tx store.Tx, action api.Action, contract, format string, args ...any) error {
	return tx.Audit(ctx, callerName(ctx), action, contract, fmt.Sprintf(format, args...))
}

// ListAuditEvents lists the events of one contract, or of the whole service.
func (s *Service) ListAuditEvents(
	ctx context.Context, request *api.ListAuditEventsRequest,
) (*api.ListAuditEventsResponse, error) {
	var err error
	if request.GetContract() == "" {
		err = authorizePatterns(ctx, EveryContract)
	} else {
		err = authorize(ctx, api.Role_ROLE_ADMIN, request.GetContract())
	}
	if err != nil {
		return nil, err
	}
	events, next, err := s.store.AuditEvents(ctx, request.GetContract(), pageOf(request))
	return &api.ListAuditEventsResponse{Events: events, NextPageToken: next}, err
}
