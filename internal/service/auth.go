package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Caller is who makes a request. Without a token, it may do nothing.
type Caller struct {
	Token *api.Token
	// Contract is the last one that the caller asked about. The service sets it, for the log.
	Contract string
}

type callerKey struct{}

// WithCaller returns the context for one caller's request.
func WithCaller(ctx context.Context, caller *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller that WithCaller set, or else one without a token.
func CallerOf(ctx context.Context) *Caller {
	if caller, ok := ctx.Value(callerKey{}).(*Caller); ok {
		return caller
	}
	return &Caller{}
}

func callerName(ctx context.Context) string { return CallerOf(ctx).Token.GetName() }

// May reports whether the caller has a role, or a higher one, for a contract.
func (c *Caller) May(role api.Role, contract string) bool { return c.has(role) && c.sees(contract) }

func (c *Caller) has(role api.Role) bool {
	return slices.Index(convert.Roles(), c.Token.GetRole()) >= slices.Index(convert.Roles(), role)
}

func (c *Caller) sees(contract string) bool {
	return slices.ContainsFunc(c.Token.GetContracts(), func(pattern string) bool {
		return shape.Pattern(pattern).Match(shape.Name(contract))
	})
}

// covers reports whether the caller sees every contract that the patterns match.
// A pattern has no wildcard but *, so it is enough that the caller's own patterns
// match it as plain text.
func (c *Caller) covers(patterns []string) bool {
	for _, pattern := range patterns {
		if !c.sees(pattern) {
			return false
		}
	}
	return true
}

func (c *Caller) outOfScope() error {
	return connect.Errorf(connect.CodePermissionDenied, "the token %s is limited to the contracts %s",
		c.Token.GetName(), strings.Join(c.Token.GetContracts(), ", "))
}

func requireRole(ctx context.Context, role api.Role) error {
	caller := CallerOf(ctx)
	if !caller.has(role) {
		return connect.Errorf(connect.CodePermissionDenied, "this needs the role %s, and the token %s has %s",
			convert.RoleName(role), caller.Token.GetName(), convert.RoleName(caller.Token.GetRole()))
	}
	return nil
}

// authorize comes before any lookup, so that a refusal tells nobody what exists.
func authorize(ctx context.Context, role api.Role, contract string) error {
	if err := requireRole(ctx, role); err != nil {
		return err
	}
	if err := checkContractName(contract); err != nil {
		return err
	}
	caller := CallerOf(ctx)
	caller.Contract = contract
	if !caller.sees(contract) {
		return caller.outOfScope()
	}
	return nil
}

type lineRequest interface {
	GetContract() string
	GetLine() string
}

// authorizeLine is authorize for a call about a line, whose name it returns.
func authorizeLine(ctx context.Context, role api.Role, request lineRequest) (string, error) {
	if err := authorize(ctx, role, request.GetContract()); err != nil {
		return "", err
	}
	line := cmp.Or(request.GetLine(), DefaultLine)
	return line, checkLabel("line", line)
}

// authorizePatterns keeps an admin from reaching past its own contracts.
func authorizePatterns(ctx context.Context, patterns ...string) error {
	if err := requireRole(ctx, api.Role_ROLE_ADMIN); err != nil {
		return err
	}
	if caller := CallerOf(ctx); !caller.covers(patterns) {
		return caller.outOfScope()
	}
	return nil
}
