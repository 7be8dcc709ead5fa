package store

import (
	"context"
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// A finding that is in a group has a second row in the findings table, which
// describes the group:
//
//	digest                 membershipMark, then the finding's digest
//	id, short_id           the group's digest, and its start
//	rule, title, verdict   the group's kind, title and verdict
//
// No finding's digest starts with the mark, so the two kinds of row never meet.
const (
	membershipMark = "in:"
	// isFinding holds for a row f that is a finding's own.
	isFinding = "f.digest NOT LIKE '" + membershipMark + "%'"
	// describesGroup holds for the row g that describes the group of finding f.
	describesGroup = "g.check_id = f.check_id AND g.digest = '" + membershipMark + "' || f.digest"
)

// Group is what is stored of a group, with each of its findings.
type Group struct {
	Digest, Kind, Title string
	Verdict             api.Verdict
}

// findingRows returns the values of a finding's one or two rows.
func findingRows(checkID string, f Finding) [][]any {
	rows := [][]any{{checkID, f.Digest, f.ID, f.Digest[:shortID], f.Rule, f.Title, int32(f.Verdict)}}
	if g := f.Group; g.Digest != "" {
		digest := membershipMark + f.Digest
		rows = append(rows, []any{checkID, digest, g.Digest, g.Digest[:shortID], g.Kind, g.Title, int32(g.Verdict)})
	}
	return rows
}

// FindGroupMembers is FindFindings for the findings of each group whose digest
// starts with id. They come worst first.
func (r Reader) FindGroupMembers(ctx context.Context, contract, line, id string) ([]*Finding, error) {
	const (
		isMember = "f.check_id = g.check_id AND f.digest = SUBSTR(g.digest, LENGTH('" + membershipMark + "') + 1)"
		query    = "SELECT " + groupedFindingFields + `, g.id, MAX(g.rule), MAX(g.title), MAX(g.verdict)
			FROM findings g JOIN checks c ON c.id = g.check_id JOIN findings f ON ` + isMember + `
			WHERE g.short_id = $3 AND c.contract = $1 AND c.line = $2
			GROUP BY g.id, f.digest ORDER BY MAX(f.verdict) DESC, MAX(f.title)`
	)
	columns := func(f *Finding) []any {
		return append(findingColumns(f), &f.Group.Digest, &f.Group.Kind, &f.Group.Title, &f.Group.Verdict)
	}
	found, err := all(ctx, r, columns, query, contract, line, id[:min(shortID, len(id))])
	return slices.DeleteFunc(found, func(f *Finding) bool { return !strings.HasPrefix(f.Group.Digest, id) }), err
}
