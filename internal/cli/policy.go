package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/project/config"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// policyFlags are the flags that only the policy command has.
type policyFlags struct {
	fromFile bool
	// anyPatterns, anyNone and anyUnset are the three ways to change `any`.
	anyPatterns       shape.Patterns
	anyNone, anyUnset bool
}

func (p policyFlags) changesAny() bool { return len(p.anyPatterns) > 0 || p.anyNone || p.anyUnset }

func (a *app) policyCommand() *cobra.Command {
	var f flags
	var own policyFlags
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show or change a contract's policy on a service",
		Example: `  wirefreeze policy --contract shop
  wirefreeze policy --contract shop --encoding binary
  wirefreeze policy --contract shop --any 'shop.events.*'
  wirefreeze policy --contract shop --from-config`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.policy(cmd.Context(), &f, own)
		},
	}
	f.remote.forContract(cmd)
	f.forEncodings(cmd)
	f.forGate(cmd, gate.FailOnRisky)
	cmd.Flags().BoolVar(&own.fromFile, "from-config", false,
		"replace the policy with that of wirefreeze.yaml, overrides included")
	cmd.Flags().Var(patternFlag(&own.anyPatterns), "any",
		"replace the list of the messages that travel in an Any, such as 'shop.events.*' (repeatable)")
	cmd.Flags().BoolVar(&own.anyNone, "any-none", false, "say that no message travels in an Any")
	cmd.Flags().BoolVar(&own.anyUnset, "any-unset", false, "go back to guessing which messages travel in an Any")
	cmd.MarkFlagsMutuallyExclusive("any", "any-none", "any-unset")
	return cmd
}

func (a *app) policy(ctx context.Context, f *flags, own policyFlags) error {
	service, err := f.remote.dialContract()
	if err != nil {
		return err
	}
	contract := f.remote.contract
	stored, err := client.Call(ctx, service, service.GetPolicy, &api.GetPolicyRequest{Contract: contract})
	if err != nil {
		return err
	}
	var policy gate.Policy
	if own.fromFile {
		policy, err = configuredPolicy()
	} else {
		policy, err = convert.ReadPolicy(stored.GetPolicy())
	}
	if err != nil {
		return err
	}
	if own.changesAny() {
		policy.Any = compat.AnyPayloads{Named: own.anyPatterns, Complete: !own.anyUnset}
	}
	wantsChange := own.fromFile || own.changesAny() || !f.terms.IsZero()
	if wantsChange {
		policy.Terms = f.terms.Or(policy.Terms)
		request := &api.SetPolicyRequest{Contract: contract, Policy: convert.Policy(policy)}
		reply, err := client.Call(ctx, service, service.SetPolicy, request)
		if err != nil {
			return err
		}
		for _, warning := range reply.GetWarnings() {
			a.say("Note: %s", warning)
		}
	}
	a.say("%s: %s", contract, policy)
	return nil
}

// configuredPolicy returns the policy in the settings file of the working folder.
func configuredPolicy() (gate.Policy, error) {
	settings, err := config.Read(source.Disk(""), ".")
	if err != nil {
		return gate.Policy{}, err
	}
	if !settings.Exists {
		return gate.Policy{}, errors.New("--from-config needs a " + config.FileName + " in this folder")
	}
	return settings.Policy, nil
}
