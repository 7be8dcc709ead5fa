package service

import (
	"context"
	"fmt"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

type baseURLKey struct{}

// WithBaseURL sets the start of the links in replies, such as "https://example.com".
func WithBaseURL(ctx context.Context, base string) context.Context {
	return context.WithValue(ctx, baseURLKey{}, base)
}

// BaseURL returns the address of the service, as the caller can reach it.
func BaseURL(ctx context.Context) string {
	base, _ := ctx.Value(baseURLKey{}).(string)
	return base
}

// CheckPath is the path of a check's page.
func CheckPath(id string) string { return "/checks/" + id }

// ContractPath is the path of a contract's page. A contract's name needs no escaping.
func ContractPath(contract string) string { return "/contracts/" + contract }

// RevisionPath is the path of a revision's page.
func RevisionPath(contract string, number int64) string {
	return fmt.Sprintf("%s/revisions/%d", ContractPath(contract), number)
}

func checkURL(ctx context.Context, check *api.Check) string {
	return BaseURL(ctx) + CheckPath(check.GetId())
}
