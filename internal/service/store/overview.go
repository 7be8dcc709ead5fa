package store

import (
	"context"
	"time"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// LastCheck returns the latest check on a line from a branch, or from any if
// that is empty. Without one it fails with ErrNotFound.
func (r Reader) LastCheck(ctx context.Context, contract, line, branch string) (*api.Check, error) {
	const query = "SELECT " + fieldsFromChecks +
		"WHERE contract = $1 AND line = $2 AND $3 IN ('', branch) ORDER BY sequence DESC LIMIT 1"
	return one(ctx, r, checkColumns, query, contract, line, branch)
}

// PendingFindings returns findings that await approval, worst first: those in
// the latest check of each branch, unless that check is older than maxAge or
// its branch has been frozen since.
func (s *Store) PendingFindings(
	ctx context.Context, contract string, maxAge time.Duration, limit int,
) ([]*Finding, error) {
	const (
		latestOfEachBranch = `SELECT MAX(sequence) FROM checks WHERE contract = $1 AND created_at > $2
			GROUP BY line, repository, branch`
		frozenSince = `SELECT 1 FROM revisions r WHERE r.contract = c.contract AND r.number > c.revision
			AND r.line = c.line AND r.repository = c.repository AND r.branch = c.branch`
		query = "SELECT " + groupedFindingFields + ` FROM checks c JOIN findings f ON f.check_id = c.id
			WHERE c.sequence IN (` + latestOfEachBranch + `) AND NOT EXISTS (` + frozenSince + `) AND ` + unapproved + `
			GROUP BY c.line, f.digest ORDER BY MAX(f.verdict) DESC, MAX(c.sequence) DESC, MAX(f.title) LIMIT $3`
	)
	return all(ctx, s.Reader, findingColumns, query, contract, s.Now().Add(-maxAge).UnixMicro(), limit)
}
