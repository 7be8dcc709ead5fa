package service

import (
	"context"

	"google.golang.org/protobuf/proto"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// A group has no approval of its own. Approving it approves each of its findings,
// so a finding that joins the group later still fails.

func (c approvalChange) approveGroup(ctx context.Context) (*api.ApproveResponse, error) {
	members, err := c.groupMembers(ctx)
	if err != nil {
		return nil, err
	}
	response := &api.ApproveResponse{}
	var latest *api.Approval
	for _, f := range members {
		approval, err := c.approveFinding(ctx, f)
		if err != nil {
			return nil, err
		}
		response.Members = append(response.Members, approval)
		if latest == nil || c.open[f.Digest] == nil {
			latest = approval
		}
	}
	group := members[0].Group
	response.Approval = proto.CloneOf(latest)
	response.Approval.FindingId = gate.GroupID(group.Digest)
	response.Approval.Rule = group.Kind
	response.Approval.Title = group.Title
	return response, nil
}

// groupMembers returns the findings that need approval, of the one group with the
// ID that checks on the line have reported.
func (c approvalChange) groupMembers(ctx context.Context) ([]*store.Finding, error) {
	members, err := c.tx.FindGroupMembers(ctx, c.contract, c.line, c.findingID)
	if err != nil {
		return nil, err
	}
	if len(members) == 0 {
		return nil, c.neverFailedOn("group")
	}
	first := members[0].Group
	for _, f := range members {
		if other := f.Group; other.Digest != first.Digest {
			return nil, failedPrecondition("two groups have this ID: name %s (%s) or %s (%s)",
				first.Digest, first.Title, other.Digest, other.Title)
		}
	}
	return members, nil
}
