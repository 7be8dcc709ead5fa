package store

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// Secrets are passed in as they are, and only their hashes reach the database.
// They are long and random, so a plain hash is enough.

const tokenFields = "name, role, contracts, creator, created_at, revoked_at"

func tokenColumns(t *api.Token) []any {
	return []any{
		&t.Name, &t.Role, wordsColumn(&t.Contracts),
		&t.Creator, timeColumn(&t.CreateTime), timeColumn(&t.RevokeTime),
	}
}

// TokenBySecret returns a token, revoked or not, or ErrNotFound.
func (r Reader) TokenBySecret(ctx context.Context, secret string) (*api.Token, error) {
	return one(ctx, r, tokenColumns, "SELECT "+tokenFields+" FROM tokens WHERE hash = $1", digestOf(secret))
}

// LiveToken returns the token with a name that is not revoked, or ErrNotFound.
func (r Reader) LiveToken(ctx context.Context, name string) (*api.Token, error) {
	const query = "SELECT " + tokenFields + " FROM tokens WHERE name = $1 AND revoked_at IS NULL"
	return one(ctx, r, tokenColumns, query, name)
}

// Tokens lists all tokens.
func (r Reader) Tokens(ctx context.Context, page Page) ([]*api.Token, string, error) {
	const query = "SELECT sequence, " + tokenFields + " FROM tokens WHERE sequence < $1 ORDER BY sequence DESC LIMIT $2"
	return newestFirst(ctx, r, page, tokenColumns, query)
}

// AddToken gives a token its time, and stores it. It fails with ErrExists if a
// live token has the name, or any token the secret.
func (tx Tx) AddToken(ctx context.Context, t *api.Token, secret string) error {
	t.CreateTime = timestamppb.New(tx.now)
	query := insert("tokens", "name, hash, role, contracts, creator, created_at") + " ON CONFLICT DO NOTHING"
	patterns := strings.Join(t.GetContracts(), " ")
	return tx.execOne(ctx, ErrExists, query,
		t.GetName(), digestOf(secret), int32(t.GetRole()), patterns, t.GetCreator(), tx.now.UnixMicro())
}

// RevokeToken ends the live token with a name, and with it its sessions.
func (tx Tx) RevokeToken(ctx context.Context, name string) error {
	const query = "UPDATE tokens SET revoked_at = $2 WHERE name = $1 AND revoked_at IS NULL"
	return tx.execOne(ctx, ErrNotFound, query, name, tx.now.UnixMicro())
}

// AddSession lets a second secret stand for a token's, for a time.
func (tx Tx) AddSession(ctx context.Context, secret, tokenSecret string, life time.Duration) error {
	if _, err := tx.exec(ctx, "DELETE FROM sessions WHERE expires_at < $1", tx.now.UnixMicro()); err != nil {
		return err
	}
	const query = "INSERT INTO sessions (hash, token_hash, expires_at) VALUES ($1, $2, $3)"
	_, err := tx.exec(ctx, query, digestOf(secret), digestOf(tokenSecret), tx.now.Add(life).UnixMicro())
	return err
}

// DeleteSession ends a session, if it exists.
func (tx Tx) DeleteSession(ctx context.Context, secret string) error {
	_, err := tx.exec(ctx, "DELETE FROM sessions WHERE hash = $1", digestOf(secret))
	return err
}

// TokenBySession returns the live token of a live session, or ErrNotFound.
func (s *Store) TokenBySession(ctx context.Context, secret string) (*api.Token, error) {
	const query = "SELECT " + tokenFields + ` FROM tokens
		WHERE revoked_at IS NULL AND hash = (SELECT token_hash FROM sessions WHERE hash = $1 AND expires_at > $2)`
	return one(ctx, s.Reader, tokenColumns, query, digestOf(secret), s.Now().UnixMicro())
}
