package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

type approveFlags struct {
	remote
	reason string
	revoke bool
}

func (a *app) approveCommand() *cobra.Command {
	var f approveFlags
	cmd := &cobra.Command{
		Use:   "approve ID...",
		Short: "Let findings through on a service",
		Long: `Let findings through on a service. An approval holds across re-runs, and is used
up by the freeze that records the change. A check must have reported the finding.
The ID of a group stands for each of its findings.`,
		Example: `  wirefreeze approve 7f3a9c21 --contract shop --reason "No client has sent it since 4.2"
  wirefreeze approve 7f3a9c21 --contract shop --revoke`,
		Args: arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, ids []string) error {
			if f.revoke {
				return a.revokeApprovals(cmd.Context(), &f, ids)
			}
			return a.approve(cmd.Context(), &f, ids)
		},
	}
	f.forLine(cmd)
	cmd.Flags().StringVar(&f.reason, "reason", "", "`TEXT` that says why no peer is hurt")
	cmd.Flags().BoolVar(&f.revoke, "revoke", false, "withdraw approvals that no freeze has used")
	return cmd
}

// approve stops at the first error. The approvals before it stand.
func (a *app) approve(ctx context.Context, f *approveFlags, ids []string) error {
	service, err := f.dialContract()
	if err != nil {
		return err
	}
	for _, id := range ids {
		request := &api.ApproveRequest{Contract: f.contract, Line: f.line, FindingId: id, Reason: f.reason}
		reply, err := client.Call(ctx, service, service.Approve, request)
		if err != nil {
			return err
		}
		approval := reply.GetApproval()
		title := approval.GetTitle()
		if count := len(reply.GetMembers()); count > 0 {
			title += " (" + report.Plural(count, "finding") + ")"
		}
		a.say("Approved %s on %s, by %s: %s.",
			approval.GetFindingId(), approval.GetLine(), approval.GetApprover(), title)
	}
	return nil
}

func (a *app) revokeApprovals(ctx context.Context, f *approveFlags, ids []string) error {
	service, err := f.dialContract()
	if err != nil {
		return err
	}
	for _, id := range ids {
		request := &api.RevokeRequest{Contract: f.contract, Line: f.line, FindingId: id, Reason: f.reason}
		if _, err := client.Call(ctx, service, service.Revoke, request); err != nil {
			return err
		}
		a.say("Revoked the approval of %s.", id)
	}
	return nil
}
