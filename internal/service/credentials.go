package service

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// These methods find out who a caller is, so they need no Caller themselves.

// SessionLife is how long a session lasts.
const SessionLife = 7 * 24 * time.Hour

// Authenticate returns the live token that the value of an Authorization header names.
func (s *Service) Authenticate(ctx context.Context, authorization string) (*api.Token, error) {
	scheme, secret, _ := strings.Cut(authorization, " ")
	secret = strings.TrimSpace(secret)
	if !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil, unauthenticated(`this call needs the header "Authorization: Bearer TOKEN"`)
	}
	return s.liveToken(ctx, secret)
}

func (s *Service) liveToken(ctx context.Context, secret string) (*api.Token, error) {
	token, err := s.store.TokenBySecret(ctx, secret)
	if errors.Is(err, store.ErrNotFound) || token.GetRevokeTime() != nil {
		return nil, unauthenticated("the token is unknown or revoked")
	}
	return token, err
}

// StartSession returns the live token with a secret, and a second secret that
// stands for it for SessionLife.
func (s *Service) StartSession(ctx context.Context, secret string) (token *api.Token, session string, err error) {
	token, err = s.liveToken(ctx, secret)
	if err != nil {
		return nil, "", err
	}
	session = rand.Text()
	err = s.store.Write(ctx, func(tx store.Tx) error { return tx.AddSession(ctx, session, secret, SessionLife) })
	if err != nil {
		return nil, "", err
	}
	return token, session, nil
}

// SessionToken returns the token that a session stands for, or nil if the session
// is unknown or has ended.
func (s *Service) SessionToken(ctx context.Context, session string) (*api.Token, error) {
	return orNil(s.store.TokenBySession(ctx, session))
}

// EndSession ends a session, if it exists.
func (s *Service) EndSession(ctx context.Context, session string) error {
	return s.store.Write(ctx, func(tx store.Tx) error { return tx.DeleteSession(ctx, session) })
}
