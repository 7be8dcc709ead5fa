package store

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

const deploymentFields = "contract, environment, name, role, version, digest, uses, author, created_at"

// deploymentColumns takes the sequence, and then deploymentFields.
func deploymentColumns(d *api.Deployment) []any {
	a := &api.Application{}
	d.Application = a
	return []any{
		&d.Id, &d.Contract, &a.Environment, &a.Name, &a.Role, &a.Version,
		&d.Digest, wordsColumn(&d.Uses), &d.Author, timeColumn(&d.CreateTime),
	}
}

// Environments returns the names of a contract's environments, in order.
func (r Reader) Environments(ctx context.Context, contract string) ([]string, error) {
	const query = "SELECT name FROM environments WHERE contract = $1 ORDER BY name"
	rows, err := all(ctx, r, single[string], query, contract)
	names := make([]string, len(rows))
	for i, name := range rows {
		names[i] = *name
	}
	return names, err
}

// LiveDeployments returns, by environment and name, the records of an
// application in an environment. Either may be empty, for all.
func (r Reader) LiveDeployments(ctx context.Context, contract, environment, name string) ([]*api.Deployment, error) {
	const query = "SELECT sequence, " + deploymentFields + ` FROM deployments
		WHERE contract = $1 AND $2 IN ('', environment) AND $3 IN ('', name) ORDER BY environment, name, sequence`
	return all(ctx, r, deploymentColumns, query, contract, environment, name)
}

// Deployments lists the records in an environment, or in any if it is empty.
func (r Reader) Deployments(
	ctx context.Context, contract, environment string, page Page,
) ([]*api.Deployment, string, error) {
	const query = "SELECT sequence AS page_key, sequence, " + deploymentFields + ` FROM deployments
		WHERE sequence < $1 AND contract = $3 AND $4 IN ('', environment) ORDER BY page_key DESC LIMIT $2`
	return newestFirst(ctx, r, page, deploymentColumns, query, contract, environment)
}

// AddDeployment gives a record its ID and time, and stores it, creating its
// environment if need be.
func (tx Tx) AddDeployment(ctx context.Context, d *api.Deployment) error {
	a := d.GetApplication()
	const ensureEnvironment = "INSERT INTO environments (contract, name) VALUES ($1, $2) ON CONFLICT DO NOTHING"
	if _, err := tx.exec(ctx, ensureEnvironment, d.GetContract(), a.GetEnvironment()); err != nil {
		return err
	}
	id, err := one(ctx, tx.Reader, single[int64], insert("deployments", deploymentFields)+" RETURNING sequence",
		d.GetContract(), a.GetEnvironment(), a.GetName(), int32(a.GetRole()), a.GetVersion(),
		d.GetDigest(), strings.Join(d.GetUses(), " "), d.GetAuthor(), tx.now.UnixMicro())
	if err != nil {
		return err
	}
	d.Id = *id
	d.CreateTime = timestamppb.New(tx.now)
	return nil
}

// DeleteDeployment ends a record.
func (tx Tx) DeleteDeployment(ctx context.Context, id int64) error {
	return tx.execOne(ctx, ErrNotFound, "DELETE FROM deployments WHERE sequence = $1", id)
}
