package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke a service's tokens",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usageError(cmd, errors.New("choose create, list or revoke"))
		},
	}
	cmd.AddCommand(a.createTokenCommand(), a.listTokensCommand(), a.revokeTokenCommand())
	return cmd
}

func (a *app) createTokenCommand() *cobra.Command {
	var r remote
	var request api.CreateTokenRequest
	cmd := &cobra.Command{
		Use:     "create NAME",
		Short:   "Create a token, and print its secret once",
		Example: "  wirefreeze token create shop-ci --role freeze --contract 'shop-*'",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			return a.createToken(cmd.Context(), &r, &request)
		},
	}
	r.forServer(cmd)
	choiceFlag(cmd, "role", "what it may do, with all that the roles before it may",
		&request.Role, convert.Roles(), convert.RoleName)
	cmd.Flags().StringSliceVar(&request.Contracts, "contract", nil,
		"limit it to contracts that match `PATTERN`; '*' is all (repeatable)")
	requireFlags(cmd, "role", "contract")
	return cmd
}

// createToken prints only the secret on standard output, so that a script can capture it.
func (a *app) createToken(ctx context.Context, r *remote, request *api.CreateTokenRequest) error {
	service, err := r.dial()
	if err != nil {
		return err
	}
	reply, err := client.Call(ctx, service, service.CreateToken, request)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintln(a.stderr, "Keep this secret now: it cannot be shown again.")
	_, err = fmt.Fprintln(a.stdout, report.Printable(reply.GetSecret()))
	return err
}

func (a *app) listTokensCommand() *cobra.Command {
	var r remote
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List tokens",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.listTokens(cmd.Context(), &r)
		},
	}
	r.forServer(cmd)
	return cmd
}

func (a *app) listTokens(ctx context.Context, r *remote) error {
	service, err := r.dial()
	if err != nil {
		return err
	}
	fetch := func(ctx context.Context, pageToken string, size int32) ([][]string, string, error) {
		request := &api.ListTokensRequest{PageToken: pageToken, PageSize: size}
		reply, err := client.Call(ctx, service, service.ListTokens, request)
		return mapSlice(reply.GetTokens(), tokenRow), reply.GetNextPageToken(), err
	}
	return a.table(ctx, tokenHeading, math.MaxInt, fetch)
}

const tokenHeading = "NAME\tROLE\tCONTRACTS\tCREATED\tBY\tREVOKED"

func tokenRow(token *api.Token) []string {
	return []string{
		token.GetName(),
		convert.RoleName(token.GetRole()),
		strings.Join(token.GetContracts(), ","),
		timeText(token.GetCreateTime()),
		token.GetCreator(),
		timeText(token.GetRevokeTime()),
	}
}

func (a *app) revokeTokenCommand() *cobra.Command {
	var r remote
	cmd := &cobra.Command{
		Use:   "revoke NAME",
		Short: "Revoke a token at once",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.revokeToken(cmd.Context(), &r, args[0])
		},
	}
	r.forServer(cmd)
	return cmd
}

func (a *app) revokeToken(ctx context.Context, r *remote, name string) error {
	service, err := r.dial()
	if err != nil {
		return err
	}
	if _, err := client.Call(ctx, service, service.RevokeToken, &api.RevokeTokenRequest{Name: name}); err != nil {
		return err
	}
	a.say("Revoked the token %s.", name)
	return nil
}
