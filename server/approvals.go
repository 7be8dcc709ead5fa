package server

import (
	"context"
	"regexp"
	"strings"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

type approvalRequest interface {
	GetContract() string
	GetLine() string
	GetFindingId() string
	GetReason() string
}

var findingID = regexp.MustCompile(`^[0-9a-f]{8,64}$`)

// withApprovals runs change with the contract locked, so that no freeze sees half of it.
func (s *service) withApprovals(ctx context.Context, request approvalRequest, change func(tx store.Tx, line string, open map[string]*api.Approval) error) error {
	line, err := authorizeLine(ctx, api.Role_ROLE_APPROVE, request)
	if err != nil {
		return err
	}
	if !findingID.MatchString(request.GetFindingId()) {
		return invalid("%.100q is not a finding's ID, such as 7f3a9c21; each finding is approved by itself", request.GetFindingId())
	}
	if err := checkLength("reason", request.GetReason()); err != nil {
		return err
	}
	return s.store.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.LockContract(ctx, request.GetContract()); err != nil {
			return noContract(err, request.GetContract())
		}
		open, err := tx.OpenApprovals(ctx, request.GetContract(), line)
		if err != nil {
			return err
		}
		return change(tx, line, open)
	})
}

func (s *service) Approve(ctx context.Context, request *api.ApproveRequest) (*api.ApproveResponse, error) {
	response := &api.ApproveResponse{}
	contract, id, reason := request.GetContract(), request.GetFindingId(), strings.TrimSpace(request.GetReason())
	return response, s.withApprovals(ctx, request, func(tx store.Tx, line string, open map[string]*api.Approval) error {
		if reason == "" {
			return invalid("an approval needs a reason: say why no peer is hurt")
		}
		found, err := tx.FindFindings(ctx, contract, line, id)
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return connect.Errorf(connect.CodeNotFound, "no check of %s on line %s has failed on a finding %s; run the check against the service first", contract, line, id)
		case len(found) > 1:
			return connect.Errorf(connect.CodeFailedPrecondition, "two findings have this ID: approve %s (%s) or %s (%s)",
				found[0].Digest, found[0].Title, found[1].Digest, found[1].Title)
		}
		f := found[0]
		if response.Approval = open[f.Digest]; response.GetApproval() != nil {
			return nil
		}
		response.Approval = &api.Approval{
			Contract: contract, Line: line, FindingId: f.ID, Rule: f.Rule, Title: f.Title, Reason: reason, Approver: callerOf(ctx).token.GetName(),
		}
		if err := tx.AddApproval(ctx, f.Digest, response.GetApproval()); err != nil {
			return err
		}
		return audit(ctx, tx, api.Action_ACTION_APPROVE, contract, "approved %s on %s (%s): %s", f.ID, line, f.Title, reason)
	})
}

func (s *service) Revoke(ctx context.Context, request *api.RevokeRequest) (*api.RevokeResponse, error) {
	contract, id := request.GetContract(), request.GetFindingId()
	return &api.RevokeResponse{}, s.withApprovals(ctx, request, func(tx store.Tx, line string, open map[string]*api.Approval) error {
		revoked := false
		for digest, a := range open {
			if !strings.HasPrefix(digest, id) {
				continue
			}
			if err := tx.DeleteApproval(ctx, contract, line, digest); err != nil {
				return err
			}
			detail := strings.TrimSuffix(": "+strings.TrimSpace(request.GetReason()), ": ")
			if err := audit(ctx, tx, api.Action_ACTION_REVOKE, contract, "revoked the approval of %s on %s (%s)%s", a.GetFindingId(), line, a.GetTitle(), detail); err != nil {
				return err
			}
			revoked = true
		}
		if !revoked {
			return connect.Errorf(connect.CodeNotFound, "%s has no open approval of %s on line %s; one that a freeze has used stays", contract, id, line)
		}
		return nil
	})
}
