package store

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const selectContracts = "SELECT name, policy, created_at FROM contracts "

func contractColumns(c *api.Contract) []any {
	c.Policy = &api.Policy{}
	return []any{&c.Name, scanner[[]byte](func(data []byte) error { return proto.Unmarshal(data, c.Policy) }), timeColumn(&c.CreateTime)}
}

// Contract returns a contract, or ErrNotFound.
func (r Reader) Contract(ctx context.Context, name string) (*api.Contract, error) {
	return one(ctx, r, contractColumns, selectContracts+"WHERE name = $1", name)
}

// Contracts lists contracts by name, and returns the token of the next page.
func (r Reader) Contracts(ctx context.Context, page Page) ([]*api.Contract, string, error) {
	return byName(ctx, r, page, (*api.Contract).GetName, contractColumns, selectContracts+"WHERE name > $1 ORDER BY name LIMIT $2")
}

// EnsureContract creates a contract with the default policy, unless it exists.
func (tx Tx) EnsureContract(ctx context.Context, name string) error {
	_, err := tx.exec(ctx, "INSERT INTO contracts (name, policy, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", name, []byte{}, tx.now.UnixMicro())
	return err
}

// LockContract waits for every other transaction that has locked the contract,
// on any replica. Whatever changes a contract's lines, approvals or policy
// locks it first.
func (tx Tx) LockContract(ctx context.Context, name string) (*api.Contract, error) {
	return one(ctx, tx.Reader, contractColumns, "UPDATE contracts SET created_at = created_at WHERE name = $1 RETURNING name, policy, created_at", name)
}

// SetPolicy replaces a contract's policy.
func (tx Tx) SetPolicy(ctx context.Context, contract string, policy *api.Policy) error {
	data, err := proto.MarshalOptions{}.MarshalAppend([]byte{}, policy)
	if err != nil {
		return err
	}
	return tx.execOne(ctx, ErrNotFound, "UPDATE contracts SET policy = $2 WHERE name = $1", contract, data)
}

const selectLines = "SELECT contract, name, head, base, created_at FROM lines "

func lineColumns(l *api.Line) []any {
	return []any{&l.Contract, &l.Name, &l.Head, &l.Base, timeColumn(&l.CreateTime)}
}

// Line returns a line, or ErrNotFound.
func (r Reader) Line(ctx context.Context, contract, name string) (*api.Line, error) {
	return one(ctx, r, lineColumns, selectLines+"WHERE contract = $1 AND name = $2", contract, name)
}

// Lines lists a contract's lines by name.
func (r Reader) Lines(ctx context.Context, contract string, page Page) ([]*api.Line, string, error) {
	return byName(ctx, r, page, (*api.Line).GetName, lineColumns, selectLines+"WHERE name > $1 AND contract = $3 ORDER BY name LIMIT $2", contract)
}

// LineHead is a line with the digest of its head.
type LineHead struct{ Line, Digest string }

// Heads returns all of a contract's lines, by name.
func (r Reader) Heads(ctx context.Context, contract string) ([]*LineHead, error) {
	return all(ctx, r, func(h *LineHead) []any { return []any{&h.Line, &h.Digest} },
		"SELECT l.name, r.digest FROM lines l JOIN revisions r ON r.contract = l.contract AND r.number = l.head WHERE l.contract = $1 ORDER BY l.name", contract)
}

// MoveLine sets a line's head. A line that is new gets base as its base.
func (tx Tx) MoveLine(ctx context.Context, contract, name string, head, base int64) error {
	_, err := tx.exec(ctx, `INSERT INTO lines (contract, name, head, base, created_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (contract, name) DO UPDATE SET head = excluded.head`, contract, name, head, base, tx.now.UnixMicro())
	return err
}

const revisionFields = "contract, number, line, parent, digest, " + provenance

func revisionColumns(r *api.Revision) []any {
	return append([]any{&r.Contract, &r.Number, &r.Line, &r.Parent, &r.Digest}, provenanceColumns(&r.Counts, &r.Author, &r.Origin, &r.CreateTime)...)
}

// Revision returns a revision, or ErrNotFound.
func (r Reader) Revision(ctx context.Context, contract string, number int64) (*api.Revision, error) {
	return one(ctx, r, revisionColumns, "SELECT "+revisionFields+" FROM revisions WHERE contract = $1 AND number = $2", contract, number)
}

// Head returns the latest revision of a line, or ErrNotFound.
func (r Reader) Head(ctx context.Context, contract, line string) (*api.Revision, error) {
	return one(ctx, r, revisionColumns, "SELECT "+revisionFields+
		" FROM revisions WHERE contract = $1 AND number = (SELECT head FROM lines WHERE contract = $1 AND name = $2)", contract, line)
}

// Revisions lists the revisions made on a line, or on any if it is empty.
func (r Reader) Revisions(ctx context.Context, contract, line string, page Page) ([]*api.Revision, string, error) {
	return newestFirst(ctx, r, page, revisionColumns, "SELECT number AS page_key, "+revisionFields+
		" FROM revisions WHERE number < $1 AND contract = $3 AND $4 IN ('', line) ORDER BY page_key DESC LIMIT $2", contract, line)
}

// AppendRevision gives a revision its number and time, and makes it the head of
// its line. The contract must be locked.
func (tx Tx) AppendRevision(ctx context.Context, r *api.Revision) error {
	last, err := one(ctx, tx.Reader, single[int64], "SELECT COALESCE(MAX(number), 0) FROM revisions WHERE contract = $1", r.GetContract())
	if err != nil {
		return err
	}
	r.Number, r.CreateTime, r.Origin = *last+1, timestamppb.New(tx.now), cmp.Or(r.GetOrigin(), &api.Origin{})
	values := append([]any{r.GetContract(), r.GetNumber(), r.GetLine(), r.GetParent(), r.GetDigest()}, tx.provenanceValues(r.GetCounts(), r.GetAuthor(), r.GetOrigin())...)
	if _, err := tx.exec(ctx, "INSERT INTO revisions ("+revisionFields+") VALUES ("+placeholders(1, len(values))+")", values...); err != nil {
		return err
	}
	return tx.MoveLine(ctx, r.GetContract(), r.GetLine(), r.GetNumber(), r.GetParent())
}
