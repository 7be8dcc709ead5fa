package web

import (
	"context"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

// pairPage shows the findings of one cell of a matrix.
type pairPage struct {
	service.Pair
	Contract string
	Findings findingList
}

func showPair(ctx context.Context, v *visit) error {
	contract, err := v.pathContract(ctx)
	if err != nil {
		return err
	}
	clientID, serverID := parseNumber(v.query("client")), parseNumber(v.query("server"))
	pair, err := v.service.JudgePair(ctx, contract.GetName(), clientID, serverID)
	if err != nil {
		return err
	}
	return v.show(pairPage{Pair: pair, Contract: contract.GetName(), Findings: pageOfFindings(v.at(), pair.Report)})
}

func (p pairPage) layout() layout {
	title := p.Client.GetName() + " with " + p.Server.GetName()
	back := contractLink(p.Contract)
	back.Href += "#live"
	return layout{template: "pair", title: title + ": " + p.Contract, trail: []html.Link{back, {Text: title}}}
}

// Mark is that of the worst finding.
func (p pairPage) Mark() html.Mark {
	if len(p.Report.GetFindings()) == 0 {
		return html.VerdictMark(api.Verdict_VERDICT_SAFE)
	}
	return html.VerdictMark(p.Report.GetFindings()[0].GetVerdict())
}
