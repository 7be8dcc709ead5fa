package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const selectContracts = "SELECT name, policy, created_at FROM contracts "

func contractColumns(c *api.Contract) []any {
	c.Policy = &api.Policy{}
	policy := scanner[[]byte](func(data []byte) error { return proto.Unmarshal(data, c.Policy) })
	return []any{&c.Name, policy, timeColumn(&c.CreateTime)}
}

// Contract returns a contract, or ErrNotFound.
func (r Reader) Contract(ctx context.Context, name string) (*api.Contract, error) {
	return one(ctx, r, contractColumns, selectContracts+"WHERE name = $1", name)
}

// Contracts lists contracts by name, and returns the token of the next page.
func (r Reader) Contracts(ctx context.Context, page Page) ([]*api.Contract, string, error) {
	const query = selectContracts + "WHERE name > $1 ORDER BY name LIMIT $2"
	return byName(ctx, r, page, (*api.Contract).GetName, contractColumns, query)
}

// EnsureContract creates a contract with the default policy, unless it exists.
func (tx Tx) EnsureContract(ctx context.Context, name string) error {
	const query = "INSERT INTO contracts (name, policy, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING"
	_, err := tx.exec(ctx, query, name, []byte{}, tx.now.UnixMicro())
	return err
}

// LockContract waits for every other transaction that has locked the contract,
// on any replica. Whatever changes a contract's lines, approvals or policy
// locks it first.
func (tx Tx) LockContract(ctx context.Context, name string) (*api.Contract, error) {
	const query = "UPDATE contracts SET created_at = created_at WHERE name = $1 RETURNING name, policy, created_at"
	return one(ctx, tx.Reader, contractColumns, query, name)
}

// SetPolicy replaces a contract's policy.
func (tx Tx) SetPolicy(ctx context.Context, contract string, policy *api.Policy) error {
	data, err := proto.MarshalOptions{}.MarshalAppend([]byte{}, policy)
	if err != nil {
		return err
	}
	return tx.execOne(ctx, ErrNotFound, "UPDATE contracts SET policy = $2 WHERE name = $1", contract, data)
}
