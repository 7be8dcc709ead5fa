package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

type listRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

func pageOf(request listRequest) store.Page {
	const usual, most = 50, 500
	return store.Page{Token: request.GetPageToken(), Size: min(cmp.Or(max(int(request.GetPageSize()), 0), usual), most)}
}

// visible reads pages until it has filled one with records that pass keep. Its
// token is the key of a record that it returns, so it gives away no hidden name.
func visible[T any](page store.Page, list func(store.Page) ([]T, string, error), keep func(T) bool) (kept []T, next string, err error) {
	for wanted := page.Size; ; page = (store.Page{Token: next, Size: wanted - len(kept)}) {
		var records []T
		if records, next, err = list(page); err != nil {
			return nil, "", err
		}
		kept = append(kept, slices.DeleteFunc(records, func(record T) bool { return !keep(record) })...)
		if next == "" || len(kept) == wanted {
			return kept, next, nil
		}
	}
}

// readable authorizes reading a contract, and returns it.
func (s *service) readable(ctx context.Context, name string) (*api.Contract, error) {
	if err := authorize(ctx, api.Role_ROLE_READ, name); err != nil {
		return nil, err
	}
	return s.contract(ctx, name)
}

func (s *service) GetContract(ctx context.Context, request *api.GetContractRequest) (*api.GetContractResponse, error) {
	contract, err := s.readable(ctx, request.GetContract())
	return &api.GetContractResponse{Contract: contract}, err
}

func (s *service) ListContracts(ctx context.Context, request *api.ListContractsRequest) (*api.ListContractsResponse, error) {
	if err := requireRole(ctx, api.Role_ROLE_READ); err != nil {
		return nil, err
	}
	contracts, next, err := visible(pageOf(request),
		func(page store.Page) ([]*api.Contract, string, error) { return s.store.Contracts(ctx, page) },
		func(c *api.Contract) bool { return callerOf(ctx).sees(c.GetName()) })
	return &api.ListContractsResponse{Contracts: contracts, NextPageToken: next}, err
}

func (s *service) GetPolicy(ctx context.Context, request *api.GetPolicyRequest) (*api.GetPolicyResponse, error) {
	contract, err := s.readable(ctx, request.GetContract())
	return &api.GetPolicyResponse{Policy: contract.GetPolicy()}, err
}

func (s *service) SetPolicy(ctx context.Context, request *api.SetPolicyRequest) (*api.SetPolicyResponse, error) {
	name := request.GetContract()
	if err := authorize(ctx, api.Role_ROLE_ADMIN, name); err != nil {
		return nil, err
	}
	policy, err := convert.ReadPolicy(request.GetPolicy())
	if err != nil {
		return nil, invalid("policy: %v", err)
	}
	message := convert.Policy(policy)
	return &api.SetPolicyResponse{Policy: message}, s.store.Write(ctx, func(tx store.Tx) error {
		if err := tx.SetPolicy(ctx, name, message); err != nil {
			return noContract(err, name)
		}
		return audit(ctx, tx, api.Action_ACTION_SET_POLICY, name, "set the policy to %s", policy)
	})
}

func (s *service) GetLine(ctx context.Context, request *api.GetLineRequest) (*api.GetLineResponse, error) {
	name, err := authorizeLine(ctx, api.Role_ROLE_READ, request)
	if err != nil {
		return nil, err
	}
	line, err := s.store.Line(ctx, request.GetContract(), name)
	return &api.GetLineResponse{Line: line}, noLine(err, request.GetContract(), name)
}

func (s *service) ListLines(ctx context.Context, request *api.ListLinesRequest) (*api.ListLinesResponse, error) {
	if _, err := s.readable(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	lines, next, err := s.store.Lines(ctx, request.GetContract(), pageOf(request))
	return &api.ListLinesResponse{Lines: lines, NextPageToken: next}, err
}

func (s *service) GetRevision(ctx context.Context, request *api.GetRevisionRequest) (*api.GetRevisionResponse, error) {
	line, err := authorizeLine(ctx, api.Role_ROLE_READ, request)
	if err != nil {
		return nil, err
	}
	var revision *api.Revision
	if contract, number := request.GetContract(), request.GetNumber(); number == 0 {
		_, revision, err = s.head(ctx, contract, line)
	} else {
		revision, err = s.store.Revision(ctx, contract, number)
		err = noRevision(err, contract, number)
	}
	if err != nil {
		return nil, err
	}
	texts, err := s.store.Texts(ctx, revision.GetDigest())
	return &api.GetRevisionResponse{Revision: revision, FrozenText: texts.Join()}, err
}

func (s *service) ListRevisions(ctx context.Context, request *api.ListRevisionsRequest) (*api.ListRevisionsResponse, error) {
	if _, err := s.readable(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	revisions, next, err := s.store.Revisions(ctx, request.GetContract(), request.GetLine(), pageOf(request))
	return &api.ListRevisionsResponse{Revisions: revisions, NextPageToken: next}, err
}

func (s *service) ListChecks(ctx context.Context, request *api.ListChecksRequest) (*api.ListChecksResponse, error) {
	if _, err := s.readable(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	checks, next, err := s.store.Checks(ctx, request.GetContract(), request.GetLine(), pageOf(request))
	return &api.ListChecksResponse{Checks: checks, NextPageToken: next}, err
}

func (s *service) ListApprovals(ctx context.Context, request *api.ListApprovalsRequest) (*api.ListApprovalsResponse, error) {
	if _, err := s.readable(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	approvals, next, err := s.store.Approvals(ctx, request.GetContract(), request.GetLine(), pageOf(request))
	return &api.ListApprovalsResponse{Approvals: approvals, NextPageToken: next}, err
}

func (s *service) ListAuditEvents(ctx context.Context, request *api.ListAuditEventsRequest) (*api.ListAuditEventsResponse, error) {
	var err error
	if request.GetContract() == "" {
		err = authorizePatterns(ctx, everyContract)
	} else {
		err = authorize(ctx, api.Role_ROLE_ADMIN, request.GetContract())
	}
	if err != nil {
		return nil, err
	}
	events, next, err := s.store.AuditEvents(ctx, request.GetContract(), pageOf(request))
	return &api.ListAuditEventsResponse{Events: events, NextPageToken: next}, err
}
