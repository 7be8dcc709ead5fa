package server

import (
	"fmt"
	"slices"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/page"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/service/fleet"
)

func (v *visit) fleet(contract *api.Contract, head *api.Revision) (page.Fleet, error) {
	live, judge, err := v.liveWithJudge(v.r.Context(), contract, "")
	if err != nil || len(live) == 0 {
		return page.Fleet{}, err
	}
	frozen, err := v.shapeOf(v.r.Context(), head.GetDigest())
	if err != nil {
		return page.Fleet{}, err
	}
	return page.NewFleet(v.r.Context(), v.at(), live, frozen, judge)
}

func (v *visit) meeting() error {
	contract, err := v.pathContract()
	if err != nil {
		return err
	}
	live, judge, err := v.liveWithJudge(v.r.Context(), contract, "")
	if err != nil {
		return err
	}
	at := v.at()
	find := func(key string) int {
		return slices.IndexFunc(live, func(a fleet.App) bool { return fmt.Sprint(a.GetId()) == at.Query.Get(key) })
	}
	client, server := find("client"), find("server")
	if client < 0 || server < 0 || live[server].Role() != fleet.Opposite(live[client].Role()) {
		return connect.NewError(connect.CodeNotFound, "these two applications are not both live any more; the contract's page has those that are")
	}
	exchange, err := judge.Between(v.r.Context(), live[server], live[client])
	if err != nil {
		return err
	}
	rulings := judge.Rule(exchange.Findings)
	if err := checkFindings(len(rulings)); err != nil {
		return err
	}
	r, err := report.Build(v.r.Context(), rulings, report.MaxWitnessed)
	if err != nil {
		return err
	}
	return v.show(page.Meeting{
		Contract: contract.GetName(), Client: live[client].GetApplication(), Server: live[server].GetApplication(),
		Report: r, At: at,
	})
}
