package service

import (
	"context"
	"fmt"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

type approvalRequest interface {
	lineRequest
	GetFindingId() string
	GetReason() string
}

// approvalChange is one call to Approve or Revoke, inside its transaction.
type approvalChange struct {
	tx                                store.Tx
	contract, line, findingID, reason string
	// open has the line's unused approvals by the digest of their finding.
	open map[string]*api.Approval
}

// withApprovals runs change with the contract locked, so that no freeze sees half of it.
func (s *Service) withApprovals(ctx context.Context, request approvalRequest, change func(approvalChange) error) error {
	line, err := authorizeLine(ctx, api.Role_ROLE_APPROVE, request)
	if err != nil {
		return err
	}
	id := request.GetFindingId()
	if !findingID.MatchString(id) {
		return invalid("%.100q is not a finding's ID, such as 7f3a9c21; each finding is approved by itself", id)
	}
	if err := checkLength("reason", request.GetReason()); err != nil {
		return err
	}
	contract := request.GetContract()
	reason := strings.TrimSpace(request.GetReason())
	return s.withLockedContract(ctx, contract, func(tx store.Tx) error {
		open, err := tx.OpenApprovals(ctx, contract, line)
		if err != nil {
			return err
		}
		return change(approvalChange{tx: tx, contract: contract, line: line, findingID: id, reason: reason, open: open})
	})
}

// Approve lets one finding pass on one line, until a freeze uses the approval.
func (s *Service) Approve(ctx context.Context, request *api.ApproveRequest) (*api.ApproveResponse, error) {
	response := &api.ApproveResponse{}
	err := s.withApprovals(ctx, request, func(change approvalChange) (err error) {
		response.Approval, err = change.approve(ctx)
		return err
	})
	return response, err
}

func (c approvalChange) approve(ctx context.Context) (*api.Approval, error) {
	if c.reason == "" {
		return nil, invalid("an approval needs a reason: say why no peer is hurt")
	}
	f, err := c.finding(ctx)
	if err != nil {
		return nil, err
	}
	if earlier := c.open[f.Digest]; earlier != nil {
		return earlier, nil
	}
	approval := &api.Approval{
		Contract:  c.contract,
		Line:      c.line,
		FindingId: f.ID,
		Rule:      f.Rule,
		Title:     f.Title,
		Reason:    c.reason,
		Approver:  callerName(ctx),
	}
	if err := c.tx.AddApproval(ctx, f.Digest, approval); err != nil {
		return nil, err
	}
	return approval, audit(ctx, c.tx, api.Action_ACTION_APPROVE, c.contract,
		"approved %s on %s (%s): %s", f.ID, c.line, f.Title, c.reason)
}

// finding returns the one finding with the ID that checks on the line have reported.
func (c approvalChange) finding(ctx context.Context) (*store.Finding, error) {
	found, err := c.tx.FindFindings(ctx, c.contract, c.line, c.findingID)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, notFound("no check of %s on line %s has failed on a finding %s; "+
			"run the check against the service first", c.contract, c.line, c.findingID)
	case len(found) > 1:
		return nil, failedPrecondition("two findings have this ID: approve %s (%s) or %s (%s)",
			found[0].Digest, found[0].Title, found[1].Digest, found[1].Title)
	}
	return found[0], nil
}

// Revoke withdraws an approval that no freeze has used.
func (s *Service) Revoke(ctx context.Context, request *api.RevokeRequest) (*api.RevokeResponse, error) {
	err := s.withApprovals(ctx, request, func(change approvalChange) error { return change.revoke(ctx) })
	return &api.RevokeResponse{}, err
}

func (c approvalChange) revoke(ctx context.Context) error {
	revoked := false
	for digest, approval := range c.open {
		if !strings.HasPrefix(digest, c.findingID) {
			continue
		}
		if err := c.tx.DeleteApproval(ctx, c.contract, c.line, digest); err != nil {
			return err
		}
		detail := fmt.Sprintf("%s on %s (%s)", approval.GetFindingId(), c.line, approval.GetTitle())
		if c.reason != "" {
			detail += ": " + c.reason
		}
		err := audit(ctx, c.tx, api.Action_ACTION_REVOKE, c.contract, "revoked the approval of %s", detail)
		if err != nil {
			return err
		}
		revoked = true
	}
	if !revoked {
		return notFound("%s has no open approval of %s on line %s; one that a freeze has used stays",
			c.contract, c.findingID, c.line)
	}
	return nil
}

// ListApprovals lists approvals, used or not, newest first.
func (s *Service) ListApprovals(
	ctx context.Context, request *api.ListApprovalsRequest,
) (*api.ListApprovalsResponse, error) {
	if _, err := s.readableContract(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	approvals, next, err := s.store.Approvals(ctx, request.GetContract(), request.GetLine(), pageOf(request))
	return &api.ListApprovalsResponse{Approvals: approvals, NextPageToken: next}, err
}
