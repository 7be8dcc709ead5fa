package service

import (
	"context"
	"errors"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// adminName names the token that a service creates at its start.
const adminName = "admin"

// ensureAdmin sees to it that the service has an admin token. It returns a secret
// only if it generated one.
func (s *Service) ensureAdmin(ctx context.Context, configured string) (generated string, err error) {
	ctx = WithCaller(ctx, &Caller{Token: &api.Token{Name: "(start-up)"}})
	if secret := strings.TrimSpace(configured); secret != "" {
		err = s.configureAdmin(ctx, secret)
	} else {
		generated, err = s.generateAdmin(ctx)
	}
	if errors.Is(err, store.ErrExists) {
		return "", nil // Another replica was first.
	}
	return generated, err
}

// generateAdmin does nothing if the database has ever had a token.
func (s *Service) generateAdmin(ctx context.Context) (secret string, err error) {
	tokens, _, err := s.store.Tokens(ctx, store.Page{Size: 1})
	if err != nil || len(tokens) > 0 {
		return "", err
	}
	secret = newSecret()
	return secret, s.store.Write(ctx, func(tx store.Tx) error { return addAdmin(ctx, tx, secret) })
}

// configureAdmin lets a new secret replace the admin token, which is how a lost
// one is recovered. A secret that was revoked stays revoked.
func (s *Service) configureAdmin(ctx context.Context, secret string) error {
	const strongLength = 20
	if len(secret) < strongLength {
		s.log.Warn("the configured admin token is short enough to be guessed", "least_length", strongLength)
	}
	known, err := orNil(s.store.TokenBySecret(ctx, secret))
	if err != nil {
		return err
	}
	if known != nil {
		if known.GetRevokeTime() != nil {
			s.log.Warn("the configured admin token was revoked, and stays so; configure a new one to replace it")
		}
		return nil
	}
	return s.store.Write(ctx, func(tx store.Tx) error {
		if err := revokeToken(ctx, tx, adminName); err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return addAdmin(ctx, tx, secret)
	})
}

func addAdmin(ctx context.Context, tx store.Tx, secret string) error {
	token := &api.Token{Name: adminName, Role: api.Role_ROLE_ADMIN, Contracts: []string{EveryContract}}
	return addToken(ctx, tx, token, secret)
}
