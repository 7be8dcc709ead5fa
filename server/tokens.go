package server

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

const everyContract = "*"

// newSecret has a prefix so that secret scanners can know it.
func newSecret() string { return "wf_" + strings.ToLower(rand.Text()) }

// authorizePatterns keeps an admin from reaching past its own contracts.
func authorizePatterns(ctx context.Context, patterns ...string) error {
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return err
	}
	if who := callerOf(ctx); !who.covers(patterns) {
		return who.outOfScope()
	}
	return nil
}

func (s *service) CreateToken(ctx context.Context, request *api.CreateTokenRequest) (*api.CreateTokenResponse, error) {
	patterns := request.GetContracts()
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return nil, err
	}
	switch {
	case !slices.Contains(convert.Roles(), request.GetRole()):
		return nil, invalid("role: choose from %v", convert.Roles())
	case len(patterns) == 0 || len(patterns) > maxPatterns || slices.ContainsFunc(patterns, func(p string) bool { return !contractPattern.MatchString(p) }):
		return nil, invalid(`contracts: give from 1 to %d names, in which * matches anything, such as "shop", "shop-*" or "*"`, maxPatterns)
	}
	if err := errors.Join(authorizePatterns(ctx, patterns...), checkLabel("name", request.GetName())); err != nil {
		return nil, err
	}
	response := &api.CreateTokenResponse{Secret: newSecret(), Token: &api.Token{Name: request.GetName(), Role: request.GetRole(), Contracts: patterns}}
	err := s.store.Write(ctx, func(tx store.Tx) error { return addToken(ctx, tx, response.GetToken(), response.GetSecret()) })
	if errors.Is(err, store.ErrExists) {
		return nil, connect.Errorf(connect.CodeAlreadyExists, "there is already a token named %s; revoke it, or choose another name", request.GetName())
	}
	return response, err
}

func addToken(ctx context.Context, tx store.Tx, token *api.Token, secret string) error {
	token.Creator = callerOf(ctx).token.GetName()
	if err := tx.AddToken(ctx, token, secret); err != nil {
		return err
	}
	return audit(ctx, tx, api.Action_ACTION_CREATE_TOKEN, "", "created the token %s with the role %s for %s",
		token.GetName(), convert.RoleName(token.GetRole()), strings.Join(token.GetContracts(), ", "))
}

func (s *service) RevokeToken(ctx context.Context, request *api.RevokeTokenRequest) (*api.RevokeTokenResponse, error) {
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return nil, err
	}
	err := s.store.Write(ctx, func(tx store.Tx) error {
		token, err := tx.LiveToken(ctx, request.GetName())
		if err != nil {
			return err
		}
		if err := authorizePatterns(ctx, token.GetContracts()...); err != nil {
			return err
		}
		return revokeToken(ctx, tx, token.GetName())
	})
	return &api.RevokeTokenResponse{}, orNotFound(err, "there is no live token named %.100q", request.GetName())
}

func revokeToken(ctx context.Context, tx store.Tx, name string) error {
	if err := tx.RevokeToken(ctx, name); err != nil {
		return err
	}
	return audit(ctx, tx, api.Action_ACTION_REVOKE_TOKEN, "", "revoked the token %s", name)
}

func (s *service) ListTokens(ctx context.Context, request *api.ListTokensRequest) (*api.ListTokensResponse, error) {
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return nil, err
	}
	tokens, next, err := visible(pageOf(request),
		func(page store.Page) ([]*api.Token, string, error) { return s.store.Tokens(ctx, page) },
		func(t *api.Token) bool { return callerOf(ctx).covers(t.GetContracts()) })
	return &api.ListTokensResponse{Tokens: tokens, NextPageToken: next}, err
}

// ensureAdmin returns a secret only if it generated one. A configured secret
// that is new replaces the token named admin, which is how a lost one is
// recovered; one that was revoked stays revoked.
func (s *service) ensureAdmin(ctx context.Context, configured string, log *slog.Logger) (generated string, err error) {
	const name, strongSecret = "admin", 20
	ctx = withCaller(ctx, &caller{token: &api.Token{Name: "(start-up)"}})
	secret := strings.TrimSpace(configured)
	if secret != "" && len(secret) < strongSecret {
		log.Warn("the configured admin token is short enough to be guessed", "least_length", strongSecret)
	}
	if secret == "" {
		if tokens, _, err := s.store.Tokens(ctx, store.Page{Size: 1}); err != nil || len(tokens) > 0 {
			return "", err
		}
		generated = newSecret()
		secret = generated
	} else if token, err := s.store.TokenBySecret(ctx, secret); !errors.Is(err, store.ErrNotFound) {
		if token.GetRevokeTime() != nil {
			log.Warn("the configured admin token was revoked, and stays so; configure a new one to replace it")
		}
		return "", err
	}
	err = s.store.Write(ctx, func(tx store.Tx) error {
		if generated == "" {
			if err := revokeToken(ctx, tx, name); err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
		return addToken(ctx, tx, &api.Token{Name: name, Role: api.Role_ROLE_ADMIN, Contracts: []string{everyContract}}, secret)
	})
	if errors.Is(err, store.ErrExists) {
		return "", nil // Another replica was first.
	}
	return generated, err
}
