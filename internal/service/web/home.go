package web

import (
	"context"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

// homePage lists the contracts.
type homePage struct {
	Contracts []service.ContractState
	NextPage  string
	// ServerURL is for the commands that an empty page suggests.
	ServerURL string
}

func showHome(ctx context.Context, v *visit) error {
	const contractsToAPage = 40
	request := &api.ListContractsRequest{PageSize: contractsToAPage, PageToken: v.query("after")}
	contracts, next, err := v.service.Overview(ctx, request)
	if err != nil {
		return err
	}
	return v.show(homePage{Contracts: contracts, NextPage: next, ServerURL: service.BaseURL(ctx)})
}

func (homePage) layout() layout { return layout{template: "home", title: "Contracts"} }
