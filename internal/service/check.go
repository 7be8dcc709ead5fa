package service

import (
	"context"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Check judges an input against the head of a line, and stores the result.
func (s *Service) Check(ctx context.Context, request *api.CheckRequest) (*api.CheckResponse, error) {
	line, err := authorizeLine(ctx, api.Role_ROLE_CHECK, request)
	if err != nil {
		return nil, err
	}
	if err := checkOrigin(request.GetOrigin()); err != nil {
		return nil, err
	}
	contract, head, err := s.head(ctx, request.GetContract(), line)
	if err != nil {
		return nil, err
	}
	check := &api.Check{
		Contract: contract.GetName(),
		Line:     line,
		Revision: head.GetNumber(),
		Origin:   request.GetOrigin(),
	}
	var r *api.Report
	var upToDate bool
	err = s.withInput(ctx, request, func(current *shape.Contract) error {
		j, err := s.judgeOnLine(ctx, contract, line, head, gate.Check{Purpose: gate.Comparing, Current: current})
		if err != nil {
			return err
		}
		upToDate = j.UpToDate
		r, err = j.report(ctx)
		if err != nil {
			return err
		}
		return s.store.Write(ctx, func(tx store.Tx) error {
			open, err := tx.ApprovalsAt(ctx, contract.GetName(), line, head.GetNumber())
			if err != nil {
				return err
			}
			return j.storeAsCheck(ctx, tx, check, r, open)
		})
	})
	if err != nil {
		return nil, err
	}
	return &api.CheckResponse{
		Passed:    check.GetPassedWhenRun(),
		Unfrozen:  !upToDate,
		Summary:   report.CheckSummary(check),
		Report:    r,
		ReportUrl: checkURL(ctx, check),
		Check:     check,
	}, nil
}

// StoredCheck returns a check without its report, under the approvals of now.
func (s *Service) StoredCheck(ctx context.Context, id string) (*api.Check, error) {
	if err := requireRole(ctx, api.Role_ROLE_READ); err != nil {
		return nil, err
	}
	check, err := s.store.Check(ctx, id)
	if err != nil {
		return nil, orNotFound(err, "there is no check %.100q; old ones may have been deleted", id)
	}
	if err := authorize(ctx, api.Role_ROLE_READ, check.GetContract()); err != nil {
		return nil, err
	}
	return check, nil
}

// GetCheck returns a check with its report, under the approvals of now.
func (s *Service) GetCheck(ctx context.Context, request *api.GetCheckRequest) (*api.GetCheckResponse, error) {
	check, err := s.StoredCheck(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	r, err := s.store.Report(ctx, check.GetId())
	if err != nil {
		return nil, err
	}
	approvals, err := s.store.CheckApprovals(ctx, check.GetId())
	if err != nil {
		return nil, err
	}
	approved := map[string]bool{}
	for _, a := range approvals {
		approved[a.GetFindingId()] = true
	}
	applyApprovals(r, approved)
	return &api.GetCheckResponse{Check: check, Report: r, Approvals: approvals, ReportUrl: checkURL(ctx, check)}, nil
}

// ListChecks lists checks, newest first.
func (s *Service) ListChecks(ctx context.Context, request *api.ListChecksRequest) (*api.ListChecksResponse, error) {
	if _, err := s.readableContract(ctx, request.GetContract()); err != nil {
		return nil, err
	}
	checks, next, err := s.store.Checks(ctx, request.GetContract(), request.GetLine(), pageOf(request))
	return &api.ListChecksResponse{Checks: checks, NextPageToken: next}, err
}
