package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

func (a *app) approveCommand() *cobra.Command {
	var r remote
	var reason string
	var revoke bool
	cmd := &cobra.Command{
		Use:   "approve ID...",
		Short: "Let findings through on a service",
		Long: `Let findings through on a service. An approval holds across re-runs, and is used
up by the freeze that records the change. A check must have reported the finding.`,
		Example: `  wirefreeze approve 7f3a9c21 --contract shop --reason "No client has sent it since 4.2"
  wirefreeze approve 7f3a9c21 --contract shop --revoke`,
		Args: arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, ids []string) error {
			service, err := r.dialContract()
			if err != nil {
				return err
			}
			for _, id := range ids {
				if revoke {
					if _, err := client.Call(cmd.Context(), service, service.Revoke, &api.RevokeRequest{Contract: r.contract, Line: r.line, FindingId: id, Reason: reason}); err != nil {
						return err
					}
					a.say("Revoked the approval of %s.", id)
					continue
				}
				reply, err := client.Call(cmd.Context(), service, service.Approve, &api.ApproveRequest{Contract: r.contract, Line: r.line, FindingId: id, Reason: reason})
				if err != nil {
					return err
				}
				approval := reply.GetApproval()
				a.say("Approved %s on %s, by %s: %s.", approval.GetFindingId(), approval.GetLine(), approval.GetApprover(), approval.GetTitle())
			}
			return nil
		},
	}
	r.forLine(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "`TEXT` that says why no peer is hurt")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw approvals that no freeze has used")
	return cmd
}
