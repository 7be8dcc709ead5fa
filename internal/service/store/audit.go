package store

import (
	"context"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// Audit appends to the audit log, in the transaction of what it records.
func (tx Tx) Audit(ctx context.Context, actor string, action api.Action, contract, detail string) error {
	_, err := tx.exec(ctx, insert("audit", "created_at, actor, action, contract, detail"),
		tx.now.UnixMicro(), actor, int32(action), contract, detail)
	return err
}

// AuditEvents lists a contract's events, or all if it is empty.
func (r Reader) AuditEvents(ctx context.Context, contract string, page Page) ([]*api.AuditEvent, string, error) {
	columns := func(e *api.AuditEvent) []any {
		return []any{&e.Sequence, timeColumn(&e.Time), &e.Actor, &e.Action, &e.Contract, &e.Detail}
	}
	const query = `SELECT sequence AS page_key, sequence, created_at, actor, action, contract, detail
		FROM audit WHERE sequence < $1 AND $3 IN ('', contract) ORDER BY page_key DESC LIMIT $2`
	return newestFirst(ctx, r, page, columns, query, contract)
}
