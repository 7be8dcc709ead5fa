package store

import (
	"context"
	"time"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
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
// its branch has been frozen since. A group is given once, as a finding with the
// group's ID, kind and title.
func (s *Store) PendingFindings(
	ctx context.Context, contract string, maxAge time.Duration, limit int,
) ([]*Finding, error) {
	const (
		latestOfEachBranch = `SELECT MAX(sequence) FROM checks WHERE contract = $1 AND created_at > $2
			GROUP BY line, repository, branch`
		frozenSince = `SELECT 1 FROM revisions r WHERE r.contract = c.contract AND r.number > c.revision
			AND r.line = c.line AND r.repository = c.repository AND r.branch = c.branch`
		digest  = "COALESCE(g.id, f.digest)"
		title   = "MAX(COALESCE(g.title, f.title))"
		verdict = "MAX(COALESCE(g.verdict, f.verdict))"
		query   = "SELECT MAX(f.check_id), " + digest + ", MAX(f.id), MAX(COALESCE(g.rule, f.rule)), " +
			title + ", " + verdict + `
			FROM checks c JOIN findings f ON f.check_id = c.id LEFT JOIN findings g ON ` + describesGroup + `
			WHERE c.sequence IN (` + latestOfEachBranch + `) AND NOT EXISTS (` + frozenSince + `) AND ` + unapproved + `
			GROUP BY c.line, ` + digest + " ORDER BY " + verdict + " DESC, MAX(c.sequence) DESC, " + title + " LIMIT $3"
	)
	pending, err := all(ctx, s.Reader, findingColumns, query, contract, s.Now().Add(-maxAge).UnixMicro(), limit)
	for _, f := range pending {
		if gate.IsGroupID(f.Digest) {
			f.ID = gate.GroupID(f.Digest)
		}
	}
	return pending, err
}
