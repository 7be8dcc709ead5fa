package store

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const revisionFields = "contract, number, line, parent, digest, " + provenance

func revisionColumns(r *api.Revision) []any {
	r.Counts = &api.Counts{}
	r.Origin = &api.Origin{}
	return slices.Concat(
		[]any{&r.Contract, &r.Number, &r.Line, &r.Parent, &r.Digest},
		provenanceColumns(r.Counts, &r.Author, r.Origin, &r.CreateTime))
}

// Revision returns a revision, or ErrNotFound.
func (r Reader) Revision(ctx context.Context, contract string, number int64) (*api.Revision, error) {
	const query = "SELECT " + revisionFields + " FROM revisions WHERE contract = $1 AND number = $2"
	return one(ctx, r, revisionColumns, query, contract, number)
}

// Head returns the latest revision of a line, or ErrNotFound.
func (r Reader) Head(ctx context.Context, contract, line string) (*api.Revision, error) {
	const query = "SELECT " + revisionFields +
		" FROM revisions WHERE contract = $1 AND number = (SELECT head FROM lines WHERE contract = $1 AND name = $2)"
	return one(ctx, r, revisionColumns, query, contract, line)
}

// Revisions lists the revisions made on a line, or on any if it is empty.
func (r Reader) Revisions(ctx context.Context, contract, line string, page Page) ([]*api.Revision, string, error) {
	const query = "SELECT number AS page_key, " + revisionFields +
		" FROM revisions WHERE number < $1 AND contract = $3 AND $4 IN ('', line) ORDER BY page_key DESC LIMIT $2"
	return newestFirst(ctx, r, page, revisionColumns, query, contract, line)
}

// AppendRevision gives a revision its number and time, and makes it the head of
// its line. The contract must be locked.
func (tx Tx) AppendRevision(ctx context.Context, r *api.Revision) error {
	const query = "SELECT COALESCE(MAX(number), 0) FROM revisions WHERE contract = $1"
	last, err := one(ctx, tx.Reader, single[int64], query, r.GetContract())
	if err != nil {
		return err
	}
	r.Number = *last + 1
	r.CreateTime = timestamppb.New(tx.now)
	r.Origin = cmp.Or(r.GetOrigin(), &api.Origin{})
	values := slices.Concat(
		[]any{r.GetContract(), r.GetNumber(), r.GetLine(), r.GetParent(), r.GetDigest()},
		tx.provenanceValues(r.GetCounts(), r.GetAuthor(), r.GetOrigin()))
	if _, err := tx.exec(ctx, insert("revisions", revisionFields), values...); err != nil {
		return err
	}
	return tx.MoveLine(ctx, r.GetContract(), r.GetLine(), r.GetNumber(), r.GetParent())
}
