package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"
	"github.com/spf13/cobra"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/server"
)

// remote holds the flags that name a service and a contract on it.
type remote struct {
	server, contract, line string
	timeout                time.Duration
	// from is the revision at which a freeze starts a new line.
	from int64
}

func (r *remote) forServer(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.server, "server", "", "the service's `URL` (default $WIREFREEZE_SERVER); the token is read from $WIREFREEZE_TOKEN")
	cmd.Flags().DurationVar(&r.timeout, "timeout", 2*time.Minute, "give up on the service after this `DURATION`")
}

func (r *remote) forContract(cmd *cobra.Command) {
	r.forServer(cmd)
	cmd.Flags().StringVar(&r.contract, "contract", "", "the contract's `NAME` on the service")
}

func (r *remote) forLine(cmd *cobra.Command) {
	r.forContract(cmd)
	cmd.Flags().StringVar(&r.line, "line", "", "the `NAME` of a line of the contract (default main)")
}

// chosen reports whether a command that also works locally is to use a service.
// A flag that is empty, as an unset CI variable leaves it, still says so. It
// refuses the flags that the service would not obey.
func (r *remote) chosen(cmd *cobra.Command) (bool, error) {
	if !slices.ContainsFunc([]string{"server", "contract", "line", "from"}, cmd.Flags().Changed) {
		return false, nil
	}
	for _, name := range []string{"encoding", "fail-on", "package", "frozen", "base", "history", "watch"} {
		if cmd.Flags().Changed(name) {
			return true, fmt.Errorf("--%s does not go with --server: the service keeps the contract and its policy", name)
		}
	}
	if cmd.Flags().Changed("accept") || cmd.Flags().Changed("reason") {
		return true, errors.New("--accept and --reason do not go with --server: an approver runs wirefreeze approve")
	}
	return true, nil
}

func (r *remote) dial() (*client.Client, error) {
	address, token := cmp.Or(r.server, os.Getenv("WIREFREEZE_SERVER")), strings.TrimSpace(os.Getenv("WIREFREEZE_TOKEN"))
	switch {
	case address == "":
		return nil, errors.New("name the service with --server URL, or set WIREFREEZE_SERVER")
	case token == "":
		return nil, errors.New("set WIREFREEZE_TOKEN to a token of the service")
	case r.timeout <= 0:
		return nil, errors.New("--timeout must be a time such as 30s or 5m")
	}
	return client.New(address, token, r.timeout)
}

func (r *remote) dialContract() (*client.Client, error) {
	if r.contract == "" {
		return nil, errors.New("name the contract with --contract NAME")
	}
	return r.dial()
}

// words returns the flags that name the same line again.
func (r *remote) words() []string {
	words := []string{"--server", cmp.Or(r.server, os.Getenv("WIREFREEZE_SERVER")), "--contract", r.contract}
	if r.line != "" {
		words = append(words, "--line", r.line)
	}
	return words
}

// loadFunc is one of the ways in which a project loads inputs.
type loadFunc func(*project.Project, context.Context, ...string) (*shape.Contract, error)

// upload returns the inputs as the service gets them: the shape and its
// positions, and nothing else of the sources.
func (a *app) upload(ctx context.Context, f *flags, loadInputs loadFunc, inputs []string) (*client.Client, string, error) {
	service, err := f.remote.dialContract()
	if err != nil {
		return nil, "", err
	}
	p, err := a.project(f)
	if err != nil {
		return nil, "", err
	}
	current, err := loadInputs(p, ctx, inputs...)
	if err != nil {
		return nil, "", err
	}
	if current.Partial {
		head, err := f.remote.head(ctx, service)
		if err != nil {
			return nil, "", err
		}
		current = load.CompleteFrom(current, head)
	}
	return service, lockfile.FormatLocated(current), nil
}

// head returns the contract that an upload will be judged against, which for a
// new line is where it starts from.
func (r *remote) head(ctx context.Context, service *client.Client) (*shape.Contract, error) {
	for _, request := range []*api.GetRevisionRequest{{Contract: r.contract, Line: r.line}, {Contract: r.contract, Number: r.from}} {
		if reply, err := client.Call(ctx, service, service.GetRevision, request); err == nil {
			return lockfile.Parse(fmt.Sprint("revision ", reply.GetRevision().GetNumber()), reply.GetFrozenText())
		} else if connect.CodeOf(err) != connect.CodeNotFound {
			return nil, err
		}
	}
	return shape.NewContract(), nil
}

func (a *app) checkRemotely(ctx context.Context, f *flags, inputs []string) error {
	service, text, err := a.upload(ctx, f, (*project.Project).LoadToCheck, inputs)
	if err != nil {
		return err
	}
	reply, err := client.Call(ctx, service, service.Check, &api.CheckRequest{
		Contract: f.remote.contract, Line: f.remote.line, FrozenText: text, Origin: client.Origin(os.Getenv),
	})
	if err != nil {
		return err
	}
	return a.concludeRemotely(f, reply.GetReport(), reply.GetReportUrl(), reply.GetSummary())
}

func (a *app) freezeRemotely(ctx context.Context, f *flags, inputs []string) error {
	// Freezing the frozen folder is how a local contract moves to a service.
	service, text, err := a.upload(ctx, f, (*project.Project).Load, inputs)
	if err != nil {
		return err
	}
	reply, err := client.Call(ctx, service, service.Freeze, &api.FreezeRequest{
		Contract: f.remote.contract, Line: f.remote.line, FrozenText: text, Origin: client.Origin(os.Getenv), FromRevision: f.remote.from,
	})
	if refusal := freezeRefusal(err); refusal != nil {
		kept, err := client.Call(ctx, service, service.GetCheck, &api.GetCheckRequest{Id: refusal.GetCheckId()})
		if err != nil {
			return err
		}
		// An approval may have come since, but this freeze has still failed.
		kept.Report.Outcome = api.Outcome_OUTCOME_FAILED
		summary := "Nothing was frozen, for lack of approval of " + report.Plural(int(kept.GetCheck().GetUnapproved()), "change") + "."
		return a.concludeRemotely(f, kept.GetReport(), refusal.GetReportUrl(), summary)
	} else if err != nil {
		return err
	}
	head := reply.GetRevision()
	summary := fmt.Sprintf("Nothing to freeze: revision %d of %s is up to date.", head.GetNumber(), head.GetContract())
	if reply.GetChanged() {
		summary = fmt.Sprintf("Froze revision %d of %s on %s: %s.", head.GetNumber(), head.GetContract(), head.GetLine(), report.RevisionSummary(head))
	} else if line := cmp.Or(f.remote.line, server.DefaultLine); line != head.GetLine() {
		summary = fmt.Sprintf("The line %s of %s starts at revision %d, and has nothing more to freeze.", line, head.GetContract(), head.GetNumber())
	}
	return a.concludeRemotely(f, reply.GetReport(), reply.GetReportUrl(), summary)
}

func freezeRefusal(err error) *api.FreezeRefusal {
	if failed, ok := errors.AsType[*client.Error](err); ok {
		for _, detail := range failed.Cause.Details() {
			message, _ := connectproto.UnmarshalErrorDetail(detail)
			if refusal, ok := message.(*api.FreezeRefusal); ok {
				return refusal
			}
		}
	}
	return nil
}

func (a *app) concludeRemotely(f *flags, r *api.Report, address, summary string) error {
	if r.GetOutcome() == api.Outcome_OUTCOME_UNSPECIFIED {
		return errors.New("the server's reply has no report")
	}
	var ids, advice []string
	for _, finding := range r.GetFindings() {
		if finding.GetFails() && finding.GetVerdict() != api.Verdict_VERDICT_SAFE {
			ids = append(ids, finding.GetId())
		}
	}
	if len(ids) > 0 && len(ids) <= mostIDsListed {
		advice = []string{
			"If this is intended, an approver can let it through on the report's page, or with:",
			"  " + shellLine(slices.Concat([]string{"wirefreeze", "approve"}, ids, f.remote.words())) + ` --reason "WHY"`, "",
		}
	}
	return a.conclude(f, r, report.Text{Advice: advice, Summary: summary, Link: address})
}
