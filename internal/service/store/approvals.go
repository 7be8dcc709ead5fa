package store

import (
	"context"
	"math"

	"google.golang.org/protobuf/types/known/timestamppb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const approvalFields = "a.contract, a.line, a.rule, a.title, a.reason, a.approver, a.created_at, a.used_by"

// approvalColumns takes a finding ID, and then approvalFields.
func approvalColumns(a *api.Approval) []any {
	return []any{
		&a.FindingId, &a.Contract, &a.Line, &a.Rule, &a.Title,
		&a.Reason, &a.Approver, timeColumn(&a.CreateTime), &a.UsedBy,
	}
}

// OpenApprovals returns a line's unused approvals by the digest of their finding.
func (r Reader) OpenApprovals(ctx context.Context, contract, line string) (map[string]*api.Approval, error) {
	return r.ApprovalsAt(ctx, contract, line, math.MaxInt64)
}

// ApprovalsAt is OpenApprovals with those that were used after a revision, as
// one may be while a check against that revision is under way.
func (r Reader) ApprovalsAt(
	ctx context.Context, contract, line string, revision int64,
) (map[string]*api.Approval, error) {
	type row struct {
		digest   string
		approval api.Approval
	}
	const query = "SELECT a.finding_id, " + approvalFields + `, a.digest FROM approvals a
		WHERE contract = $1 AND line = $2 AND (used_by = 0 OR used_by > $3)`
	columns := func(row *row) []any { return append(approvalColumns(&row.approval), &row.digest) }
	rows, err := all(ctx, r, columns, query, contract, line, revision)
	open := make(map[string]*api.Approval, len(rows))
	for _, row := range rows {
		open[row.digest] = &row.approval
	}
	return open, err
}

// CheckApprovals returns the approvals that cover a check's findings, each with
// the ID that its finding has in that check.
func (r Reader) CheckApprovals(ctx context.Context, checkID string) ([]*api.Approval, error) {
	const query = "SELECT f.id, " + approvalFields + ` FROM checks c
		JOIN findings f ON f.check_id = c.id JOIN approvals a ON ` + approves + `
		WHERE c.id = $1 ORDER BY a.sequence`
	return all(ctx, r, approvalColumns, query, checkID)
}

// Approvals lists the approvals on a line, or on any if it is empty.
func (r Reader) Approvals(ctx context.Context, contract, line string, page Page) ([]*api.Approval, string, error) {
	const query = "SELECT a.sequence, a.finding_id, " + approvalFields + ` FROM approvals a
		WHERE sequence < $1 AND contract = $3 AND $4 IN ('', line) ORDER BY sequence DESC LIMIT $2`
	return newestFirst(ctx, r, page, approvalColumns, query, contract, line)
}

// AddApproval gives an approval its time, and stores it.
func (tx Tx) AddApproval(ctx context.Context, digest string, a *api.Approval) error {
	const columns = "contract, line, digest, finding_id, rule, title, reason, approver, created_at, used_by"
	a.CreateTime = timestamppb.New(tx.now)
	return tx.execOne(ctx, ErrExists, insert("approvals", columns)+" ON CONFLICT DO NOTHING",
		a.GetContract(), a.GetLine(), digest, a.GetFindingId(), a.GetRule(), a.GetTitle(),
		a.GetReason(), a.GetApprover(), tx.now.UnixMicro(), 0)
}

const whereOpen = " WHERE contract = $1 AND line = $2 AND digest = $3 AND used_by = 0"

// UseApproval marks an open approval as used up by a revision.
func (tx Tx) UseApproval(ctx context.Context, by *api.Revision, digest string) error {
	const query = "UPDATE approvals SET used_by = $4" + whereOpen
	return tx.execOne(ctx, ErrNotFound, query, by.GetContract(), by.GetLine(), digest, by.GetNumber())
}

// DeleteApproval withdraws an open approval.
func (tx Tx) DeleteApproval(ctx context.Context, contract, line, digest string) error {
	return tx.execOne(ctx, ErrNotFound, "DELETE FROM approvals"+whereOpen, contract, line, digest)
}
