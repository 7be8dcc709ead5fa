package web

import (
	"context"
	"fmt"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

// comparisonPage shows the changes between two revisions.
type comparisonPage struct {
	Contract string
	Old, New int64
	Report   *api.Report
	Findings findingList
}

func showComparison(ctx context.Context, v *visit) error {
	contract, err := v.pathContract(ctx)
	if err != nil {
		return err
	}
	p := comparisonPage{
		Contract: contract.GetName(),
		Old:      parseNumber(v.query("old")),
		New:      parseNumber(v.query("new")),
	}
	if p.Old == 0 || p.New == 0 {
		return connect.NewError(connect.CodeInvalidArgument, "choose two revisions by their numbers")
	}
	reply, err := v.service.Compare(ctx, &api.CompareRequest{
		Contract: p.Contract,
		Old:      &api.Side{Revision: p.Old},
		New:      &api.Side{Revision: p.New},
	})
	if err != nil {
		return err
	}
	p.Report = reply.GetReport()
	for _, f := range p.Report.GetFindings() {
		f.Fails = false // Both sides are frozen already, so there is nothing to fail.
	}
	p.Findings = pageOfFindings(v.at(), p.Report)
	return v.show(p)
}

func (p comparisonPage) layout() layout {
	title := fmt.Sprintf("Revision %d to %d", p.Old, p.New)
	return layout{
		template: "comparison",
		title:    title + ": " + p.Contract,
		trail:    []html.Link{contractLink(p.Contract), {Text: title}},
	}
}
