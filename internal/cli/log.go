package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

func (a *app) logCommand() *cobra.Command {
	var r remote
	var checks, approvals, deployments, audit bool
	var limit int
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List a contract's revisions on a service, or its checks, approvals, deployments or audit log",
		Long:  "List a contract's revisions on a service, newest first. Without --line, all lines are listed.",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			dial := r.dialContract
			if audit {
				dial = r.dial
			}
			service, err := dial()
			if err != nil {
				return err
			}
			switch l := (lister{cmd.Context(), service, r}); {
			case checks:
				return a.table("CHECK\tTIME\tLINE\tOUTCOME\tBY\tFROM\tCHANGES", limit, l.checks)
			case approvals:
				return a.table("FINDING\tTIME\tLINE\tSTATE\tBY\tCHANGE\tREASON", limit, l.approvals)
			case deployments:
				return a.table("ENV\tAPP\tROLE\tVERSION\tSHAPE\tUSES\tTIME\tBY", limit, l.deployments)
			case audit:
				return a.table("TIME\tBY\tCONTRACT\tEVENT", limit, l.audit)
			default:
				return a.table("REVISION\tTIME\tLINE\tBY\tFROM\tCHANGES", limit, l.revisions)
			}
		},
	}
	r.forLine(cmd)
	cmd.Flags().BoolVar(&checks, "checks", false, "list checks instead")
	cmd.Flags().BoolVar(&approvals, "approvals", false, "list approvals instead")
	cmd.Flags().BoolVar(&deployments, "deployments", false, "list the live applications instead")
	cmd.Flags().BoolVar(&audit, "audit", false, "list the audit log instead; without --contract, all of it")
	cmd.Flags().IntVarP(&limit, "limit", "n", 50, "list at most `COUNT` entries")
	cmd.MarkFlagsMutuallyExclusive("checks", "approvals", "deployments", "audit")
	return cmd
}

// lister has a pager for each list.
type lister struct {
	ctx     context.Context
	service *client.Client
	remote
}

func originText(o *api.Origin) string {
	return cmp.Or(strings.TrimSpace(fmt.Sprintf("%s %.8s", o.GetBranch(), o.GetCommit())), "-")
}

func (l lister) revisions(token string, size int32) ([][]string, string, error) {
	reply, err := client.Call(l.ctx, l.service, l.service.ListRevisions, &api.ListRevisionsRequest{Contract: l.contract, Line: l.line, PageToken: token, PageSize: size})
	return rowsOf(reply.GetRevisions(), func(r *api.Revision) []string {
		return []string{fmt.Sprint(r.GetNumber()), timeText(r.GetCreateTime()), r.GetLine(), r.GetAuthor(), originText(r.GetOrigin()), report.RevisionSummary(r)}
	}), reply.GetNextPageToken(), err
}

func (l lister) checks(token string, size int32) ([][]string, string, error) {
	reply, err := client.Call(l.ctx, l.service, l.service.ListChecks, &api.ListChecksRequest{Contract: l.contract, Line: l.line, PageToken: token, PageSize: size})
	return rowsOf(reply.GetChecks(), func(c *api.Check) []string {
		return []string{c.GetId(), timeText(c.GetCreateTime()), c.GetLine(), convert.OutcomeName(c.GetOutcome()), c.GetAuthor(), originText(c.GetOrigin()), report.CountsText(c.GetCounts())}
	}), reply.GetNextPageToken(), err
}

func (l lister) approvals(token string, size int32) ([][]string, string, error) {
	reply, err := client.Call(l.ctx, l.service, l.service.ListApprovals, &api.ListApprovalsRequest{Contract: l.contract, Line: l.line, PageToken: token, PageSize: size})
	return rowsOf(reply.GetApprovals(), func(a *api.Approval) []string {
		state := "open"
		if a.GetUsedBy() != 0 {
			state = fmt.Sprint("revision ", a.GetUsedBy())
		}
		return []string{a.GetFindingId(), timeText(a.GetCreateTime()), a.GetLine(), state, a.GetApprover(), a.GetTitle(), a.GetReason()}
	}), reply.GetNextPageToken(), err
}

func (l lister) deployments(token string, size int32) ([][]string, string, error) {
	reply, err := client.Call(l.ctx, l.service, l.service.ListDeployments, &api.ListDeploymentsRequest{Contract: l.contract, PageToken: token, PageSize: size})
	return rowsOf(reply.GetDeployments(), func(d *api.Deployment) []string {
		app, uses := d.GetApplication(), "all"
		if len(d.GetUses()) > 0 {
			uses = fmt.Sprint(len(d.GetUses()))
		}
		return []string{
			app.GetEnvironment(), app.GetName(), convert.ApplicationRoleName(app.GetRole()), cmp.Or(app.GetVersion(), "-"),
			fmt.Sprintf("%.8s", d.GetDigest()), uses, timeText(d.GetCreateTime()), d.GetAuthor(),
		}
	}), reply.GetNextPageToken(), err
}

func (l lister) audit(token string, size int32) ([][]string, string, error) {
	reply, err := client.Call(l.ctx, l.service, l.service.ListAuditEvents, &api.ListAuditEventsRequest{Contract: l.contract, PageToken: token, PageSize: size})
	return rowsOf(reply.GetEvents(), func(e *api.AuditEvent) []string {
		return []string{timeText(e.GetTime()), e.GetActor(), cmp.Or(e.GetContract(), "-"), e.GetDetail()}
	}), reply.GetNextPageToken(), err
}
