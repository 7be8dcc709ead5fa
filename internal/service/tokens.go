package service

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// newSecret has a prefix so that secret scanners can know it.
func newSecret() string { return "wf_" + strings.ToLower(rand.Text()) }

// CreateToken returns a new token with its secret, which is never shown again.
func (s *Service) CreateToken(ctx context.Context, request *api.CreateTokenRequest) (*api.CreateTokenResponse, error) {
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return nil, err
	}
	token := &api.Token{Name: request.GetName(), Role: request.GetRole(), Contracts: request.GetContracts()}
	if !slices.Contains(convert.Roles(), token.GetRole()) {
		return nil, invalid("role: choose from %v", convert.Roles())
	}
	if err := checkContractPatterns(token.GetContracts()); err != nil {
		return nil, err
	}
	if err := authorizePatterns(ctx, token.GetContracts()...); err != nil {
		return nil, err
	}
	if err := checkLabel("name", token.GetName()); err != nil {
		return nil, err
	}
	secret := newSecret()
	err := s.store.Write(ctx, func(tx store.Tx) error { return addToken(ctx, tx, token, secret) })
	if errors.Is(err, store.ErrExists) {
		return nil, connect.Errorf(connect.CodeAlreadyExists,
			"there is already a token named %s; revoke it, or choose another name", token.GetName())
	}
	return &api.CreateTokenResponse{Token: token, Secret: secret}, err
}

func addToken(ctx context.Context, tx store.Tx, token *api.Token, secret string) error {
	token.Creator = callerName(ctx)
	if err := tx.AddToken(ctx, token, secret); err != nil {
		return err
	}
	return audit(ctx, tx, api.Action_ACTION_CREATE_TOKEN, "", "created the token %s with the role %s for %s",
		token.GetName(), convert.RoleName(token.GetRole()), strings.Join(token.GetContracts(), ", "))
}

// RevokeToken ends a live token, and with it its sessions.
func (s *Service) RevokeToken(ctx context.Context, request *api.RevokeTokenRequest) (*api.RevokeTokenResponse, error) {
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

// ListTokens leaves out the tokens that reach past the caller's contracts.
func (s *Service) ListTokens(ctx context.Context, request *api.ListTokensRequest) (*api.ListTokensResponse, error) {
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return nil, err
	}
	isVisible := func(t *api.Token) bool { return CallerOf(ctx).covers(t.GetContracts()) }
	tokens, next, err := visiblePage(ctx, pageOf(request), s.store.Tokens, isVisible)
	return &api.ListTokensResponse{Tokens: tokens, NextPageToken: next}, err
}
