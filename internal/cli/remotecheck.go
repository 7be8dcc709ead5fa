package cli

import (
	"context"
	"errors"
	"os"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// checkRemotely has a service judge the inputs.
func (a *app) checkRemotely(ctx context.Context, f *flags, inputs []string) error {
	up, err := a.prepareUpload(ctx, f, inputs, (*project.Project).LoadToCheck, f.remote.head)
	if err != nil {
		return err
	}
	reply, err := client.Call(ctx, up.service, up.service.Check, &api.CheckRequest{
		Contract:   f.remote.contract,
		Line:       f.remote.line,
		FrozenText: up.text,
		Origin:     client.Origin(os.Getenv),
	})
	if err != nil {
		return err
	}
	return a.concludeRemotely(f, reply.GetReport(), reply.GetReportUrl(), reply.GetSummary())
}

// concludeRemotely is conclude for a report that came from a service.
func (a *app) concludeRemotely(f *flags, r *api.Report, link, summary string) error {
	if r.GetOutcome() == api.Outcome_OUTCOME_UNSPECIFIED {
		return errors.New("the server's reply has no report")
	}
	ending := report.Text{Advice: f.remote.approveAdvice(r), Summary: summary, Link: link}
	return a.conclude(f, r, ending)
}
