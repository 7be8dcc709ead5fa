package server

import (
	"context"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/page"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func (s *service) Check(ctx context.Context, request *api.CheckRequest) (*api.CheckResponse, error) {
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
	check := &api.Check{Contract: contract.GetName(), Line: line, Revision: head.GetNumber(), Origin: request.GetOrigin()}
	var r *api.Report
	err = s.withInput(ctx, request, func(current *shape.Contract) error {
		j, err := s.judgeOnLine(ctx, contract, line, head, gate.Check{Current: current})
		if err != nil {
			return err
		}
		r, err = j.report(ctx)
		if err != nil {
			return err
		}
		return s.store.Write(ctx, func(tx store.Tx) error {
			open, err := tx.ApprovalsAt(ctx, contract.GetName(), line, head.GetNumber())
			if err != nil {
				return err
			}
			return j.keep(ctx, tx, check, r, open)
		})
	})
	if err != nil {
		return nil, err
	}
	s.metrics.checks.WithLabelValues(convert.OutcomeName(r.GetOutcome())).Inc()
	return &api.CheckResponse{
		Passed: check.GetPassedWhenRun(), Report: r, ReportUrl: absoluteURL(ctx, page.CheckPath(check.GetId())),
		Unfrozen: len(r.GetFindings()) > 0, Summary: report.CheckSummary(check), Check: check,
	}, nil
}

func (s *service) contract(ctx context.Context, name string) (*api.Contract, error) {
	contract, err := s.store.Contract(ctx, name)
	return contract, noContract(err, name)
}

func noContract(err error, name string) error {
	return orNotFound(err, "there is no contract %s; a first freeze creates it", name)
}

func noLine(err error, contract, line string) error {
	return orNotFound(err, "the contract %s has no line %s; a freeze creates it", contract, line)
}

func noRevision(err error, contract string, number int64) error {
	return orNotFound(err, "the contract %s has no revision %d", contract, number)
}

func (s *service) head(ctx context.Context, name, line string) (*api.Contract, *api.Revision, error) {
	contract, err := s.contract(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	head, err := s.store.Head(ctx, name, line)
	return contract, head, noLine(err, name, line)
}

func (s *service) revisionShape(ctx context.Context, contract string, number int64) (*api.Revision, *shape.Contract, error) {
	revision, err := s.store.Revision(ctx, contract, number)
	if err != nil {
		return nil, nil, noRevision(err, contract, number)
	}
	c, err := s.shapeOf(ctx, revision.GetDigest())
	return revision, c, err
}

func (s *service) Compare(ctx context.Context, request *api.CompareRequest) (*api.CompareResponse, error) {
	sides := []*api.Side{request.GetOld(), request.GetNew()}
	role, uploads := api.Role_ROLE_READ, []input(nil)
	for _, side := range sides {
		if side.GetRevision() == 0 {
			role, uploads = api.Role_ROLE_CHECK, append(uploads, side)
		} else if partsGiven(side) > 0 {
			return nil, invalid("a side is either a revision or an input")
		}
	}
	var contract *api.Contract
	err := requireRole(ctx, role)
	if request.GetContract() != "" || len(uploads) < len(sides) {
		if err = authorize(ctx, role, request.GetContract()); err == nil {
			contract, err = s.contract(ctx, request.GetContract())
		}
	}
	if err != nil {
		return nil, err
	}
	response := &api.CompareResponse{}
	return response, s.withInputs(ctx, uploads, func(uploaded []*shape.Contract) (err error) {
		var shapes [2]*shape.Contract
		for i, side := range sides {
			if side.GetRevision() == 0 {
				shapes[i], uploaded = uploaded[0], uploaded[1:]
			} else if _, shapes[i], err = s.revisionShape(ctx, contract.GetName(), side.GetRevision()); err != nil {
				return err
			}
		}
		j, err := decide(ctx, contract, gate.Check{Frozen: shapes[0], Current: shapes[1]})
		if err != nil {
			return err
		}
		response.Report, err = j.report(ctx)
		return err
	})
}

func (s *service) check(ctx context.Context, id string) (*api.Check, error) {
	if err := requireRole(ctx, api.Role_ROLE_READ); err != nil {
		return nil, err
	}
	check, err := s.store.Check(ctx, id)
	if err != nil {
		return nil, orNotFound(err, "there is no check %.100q; old ones may have been deleted", id)
	}
	return check, authorize(ctx, api.Role_ROLE_READ, check.GetContract())
}

func (s *service) GetCheck(ctx context.Context, request *api.GetCheckRequest) (*api.GetCheckResponse, error) {
	check, err := s.check(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	response := &api.GetCheckResponse{Check: check, ReportUrl: absoluteURL(ctx, page.CheckPath(check.GetId()))}
	if response.Report, err = s.store.Report(ctx, check.GetId()); err != nil {
		return nil, err
	}
	if response.Approvals, err = s.store.CheckApprovals(ctx, check.GetId()); err != nil {
		return nil, err
	}
	approved := map[string]bool{}
	for _, a := range response.GetApprovals() {
		approved[a.GetFindingId()] = true
	}
	applyApprovals(response.GetReport(), approved)
	return response, nil
}
