package service

import (
	"context"
	"fmt"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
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
		return invalid("%.100q is not a finding's ID, such as 7f3a9c21, or a group's, such as g5be01d47; "+
			"each finding or group is approved by itself", id)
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

// Approve lets one finding or one group pass on one line, until a freeze uses the approval.
func (s *Service) Approve(ctx context.Context, request *api.ApproveRequest) (*api.ApproveResponse, error) {
	var response *api.ApproveResponse
	err := s.withApprovals(ctx, request, func(change approvalChange) (err error) {
		response, err = change.approve(ctx)
		return err
	})
	return response, err
}

func (c approvalChange) approve(ctx context.Context) (*api.ApproveResponse, error) {
	if c.reason == "" {
		return nil, invalid("an approval needs a reason: say why no peer is hurt")
	}
	if gate.IsGroupID(c.findingID) {
		return c.approveGroup(ctx)
	}
	f, err := c.finding(ctx)
	if err != nil {
		return nil, err
	}
	approval, err := c.approveFinding(ctx, f)
	return &api.ApproveResponse{Approval: approval}, err
}

func (c approvalChange) approveFinding(ctx context.Context, f *store.Finding) (*api.Approval, error) {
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
		"approved %s: %s", c.auditText(approval), c.reason)
}

// auditText names an approval for the audit log, with the group by which the caller chose it.
func (c approvalChange) auditText(a *api.Approval) string {
	text := fmt.Sprintf("%s on %s (%s)", a.GetFindingId(), c.line, a.GetTitle())
	if gate.IsGroupID(c.findingID) {
		text += " with the group " + c.findingID
	}
	return text
}

func (c approvalChange) neverFailedOn(noun string) error {
	return notFound("no check of %s on line %s has failed on a %s %s; run the check against the service first",
		c.contract, c.line, noun, c.findingID)
}

// finding returns the one finding with the ID that checks on the line have reported.
func (c approvalChange) finding(ctx context.Context) (*store.Finding, error) {
	found, err := c.tx.FindFindings(ctx, c.contract, c.line, c.findingID)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, c.neverFailedOn("finding")
	case len(found) > 1:
		return nil, failedPrecondition("two findings have this ID: approve %s (%s) or %s (%s)",
			found[0].Digest, found[0].Title, found[1].Digest, found[1].Title)
	}
	return found[0], nil
}

// Revoke withdraws the approval of a finding, or those of a group, that no freeze has used.
func (s *Service) Revoke(ctx context.Context, request *api.RevokeRequest) (*api.RevokeResponse, error) {
	err := s.withApprovals(ctx, request, func(change approvalChange) error { return change.revoke(ctx) })
	return &api.RevokeResponse{}, err
}

func (c approvalChange) revoke(ctx context.Context) error {
	digests, err := c.approvedDigests(ctx)
	if err != nil {
		return err
	}
	if len(digests) == 0 {
		return notFound("%s has no open approval of %s on line %s; one that a freeze has used stays",
			c.contract, c.findingID, c.line)
	}
	for _, digest := range digests {
		if err := c.tx.DeleteApproval(ctx, c.contract, c.line, digest); err != nil {
			return err
		}
		detail := c.auditText(c.open[digest])
		if c.reason != "" {
			detail += ": " + c.reason
		}
		err := audit(ctx, c.tx, api.Action_ACTION_REVOKE, c.contract, "revoked the approval of %s", detail)
		if err != nil {
			return err
		}
	}
	return nil
}

// approvedDigests returns those of the findings that the ID names and that have an open approval.
func (c approvalChange) approvedDigests(ctx context.Context) ([]string, error) {
	var digests []string
	if !gate.IsGroupID(c.findingID) {
		for digest := range c.open {
			if strings.HasPrefix(digest, c.findingID) {
				digests = append(digests, digest)
			}
		}
		return digests, nil
	}
	members, err := c.groupMembers(ctx)
	for _, f := range members {
		if c.open[f.Digest] != nil {
			digests = append(digests, f.Digest)
		}
	}
	return digests, err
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
