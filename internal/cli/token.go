package cli

import (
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

// serviceCommand makes a command that needs a service, but no contract.
func serviceCommand(cmd *cobra.Command, run func(cmd *cobra.Command, service *client.Client, args []string) error) *cobra.Command {
	var r remote
	r.forServer(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		service, err := r.dial()
		if err != nil {
			return err
		}
		return run(cmd, service, args)
	}
	return cmd
}

func (a *app) createTokenCommand() *cobra.Command {
	var request api.CreateTokenRequest
	cmd := serviceCommand(&cobra.Command{
		Use:     "create NAME",
		Short:   "Create a token, and print its secret once",
		Example: "  wirefreeze token create shop-ci --role freeze --contract 'shop-*'",
		Args:    arguments(1, 1),
	}, func(cmd *cobra.Command, service *client.Client, args []string) error {
		request.Name = args[0]
		reply, err := client.Call(cmd.Context(), service, service.CreateToken, &request)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintln(a.stderr, "Keep this secret now: it cannot be shown again.")
		_, err = fmt.Fprintln(a.stdout, report.Printable(reply.GetSecret()))
		return err
	})
	choiceFlag(cmd, "role", "what it may do, with all that the roles before it may", &request.Role, convert.Roles(), convert.RoleName)
	cmd.Flags().StringSliceVar(&request.Contracts, "contract", nil, "limit it to contracts that match `PATTERN`; '*' is all (repeatable)")
	_, _ = cmd.MarkFlagRequired("role"), cmd.MarkFlagRequired("contract")
	return cmd
}

func (a *app) listTokensCommand() *cobra.Command {
	return serviceCommand(&cobra.Command{Use: "list", Short: "List tokens", Args: arguments(0, 0)}, func(cmd *cobra.Command, service *client.Client, _ []string) error {
		return a.table("NAME\tROLE\tCONTRACTS\tCREATED\tBY\tREVOKED", math.MaxInt, func(token string, size int32) ([][]string, string, error) {
			reply, err := client.Call(cmd.Context(), service, service.ListTokens, &api.ListTokensRequest{PageToken: token, PageSize: size})
			return rowsOf(reply.GetTokens(), func(t *api.Token) []string {
				return []string{t.GetName(), convert.RoleName(t.GetRole()), strings.Join(t.GetContracts(), ","), timeText(t.GetCreateTime()), t.GetCreator(), timeText(t.GetRevokeTime())}
			}), reply.GetNextPageToken(), err
		})
	})
}

func (a *app) revokeTokenCommand() *cobra.Command {
	return serviceCommand(&cobra.Command{Use: "revoke NAME", Short: "Revoke a token at once", Args: arguments(1, 1)}, func(cmd *cobra.Command, service *client.Client, args []string) error {
		_, err := client.Call(cmd.Context(), service, service.RevokeToken, &api.RevokeTokenRequest{Name: args[0]})
		if err == nil {
			a.say("Revoked the token %s.", args[0])
		}
		return err
	})
}
