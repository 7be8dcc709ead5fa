package server

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1/wirefreezev1connect"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// caller is who makes a request. Without a token, it may do nothing.
type caller struct {
	token *api.Token
	// contract is the last one that was asked for, for the log.
	contract string
}

type callerKey struct{}

func withCaller(ctx context.Context, who *caller) context.Context {
	return context.WithValue(ctx, callerKey{}, who)
}

func callerOf(ctx context.Context) *caller {
	if who, ok := ctx.Value(callerKey{}).(*caller); ok {
		return who
	}
	return &caller{}
}

// authenticate runs before the request is read, so a stranger costs one query.
// Reflection is open: it shows only this program's own schema.
func (s *Server) authenticate(next connect.ServerFunc) connect.ServerFunc {
	return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) (err error) {
		if !strings.HasPrefix(spec.Procedure, "/"+wirefreezev1connect.ContractServiceName+"/") {
			return next(ctx, spec, stream)
		}
		call, _ := connect.CallInfoForServerContext(ctx)
		if callerOf(ctx).token, err = s.service.bearer(ctx, call.RequestHeader().Get("Authorization")); err != nil {
			return err
		}
		if takesInput(spec) {
			select {
			case s.uploads <- struct{}{}:
				defer func() { <-s.uploads }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return next(ctx, spec, stream)
	}
}

func (s *service) bearer(ctx context.Context, header string) (*api.Token, error) {
	scheme, secret, _ := strings.Cut(header, " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil, connect.NewError(connect.CodeUnauthenticated, `this call needs the header "Authorization: Bearer TOKEN"`)
	}
	return s.liveToken(ctx, secret)
}

func (s *service) liveToken(ctx context.Context, secret string) (*api.Token, error) {
	token, err := s.store.TokenBySecret(ctx, secret)
	if errors.Is(err, store.ErrNotFound) || token.GetRevokeTime() != nil {
		return nil, connect.NewError(connect.CodeUnauthenticated, "the token is unknown or revoked")
	}
	return token, err
}

func (c *caller) has(role api.Role) bool {
	return slices.Index(convert.Roles(), c.token.GetRole()) >= slices.Index(convert.Roles(), role)
}

func (c *caller) sees(contract string) bool {
	return slices.ContainsFunc(c.token.GetContracts(), func(p string) bool { return shape.Pattern(p).Match(shape.Name(contract)) })
}

// covers reports whether the caller sees every contract that the patterns match.
// A pattern has no wildcard but *, so one that the caller's own matches as plain
// text can match nothing more.
func (c *caller) covers(patterns []string) bool {
	return !slices.ContainsFunc(patterns, func(p string) bool { return !c.sees(p) })
}

func requireRole(ctx context.Context, role api.Role) error {
	if who := callerOf(ctx); !who.has(role) {
		return connect.Errorf(connect.CodePermissionDenied, "this needs the role %s, and the token %s has %s",
			convert.RoleName(role), who.token.GetName(), convert.RoleName(who.token.GetRole()))
	}
	return nil
}

// authorize comes before any lookup, so that it tells nobody what exists.
func authorize(ctx context.Context, role api.Role, contract string) error {
	if err := requireRole(ctx, role); err != nil {
		return err
	}
	if !contractName.MatchString(contract) {
		return invalid("contract: %.100q is not a name of up to 100 letters, digits, dots, hyphens and underscores", contract)
	}
	who := callerOf(ctx)
	if who.contract = contract; !who.sees(contract) {
		return who.outOfScope()
	}
	return nil
}

func (c *caller) outOfScope() error {
	return connect.Errorf(connect.CodePermissionDenied, "the token %s is limited to the contracts %s", c.token.GetName(), strings.Join(c.token.GetContracts(), ", "))
}

// DefaultLine is the line of a call that names none.
const DefaultLine = "main"

// authorizeLine is authorize for a call about a line, whose name it returns.
func authorizeLine(ctx context.Context, role api.Role, request interface {
	GetContract() string
	GetLine() string
}) (string, error) {
	if err := authorize(ctx, role, request.GetContract()); err != nil || request.GetLine() == "" {
		return DefaultLine, err
	}
	return request.GetLine(), checkLabel("line", request.GetLine())
}

var (
	contractName    = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,99}$`)
	contractPattern = regexp.MustCompile(`^[\w.*-]{1,100}$`)
	label           = regexp.MustCompile(`^[A-Za-z0-9][\w.@/+-]{0,99}$`)
)

// checkLabel is for names that are never part of a page's path.
func checkLabel(field, name string) error {
	if !label.MatchString(name) {
		return invalid("%s: %.100q is not a name of up to 100 letters, digits and . _ - / @ +", field, name)
	}
	return nil
}
