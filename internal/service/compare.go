package service

import (
	"cmp"
	"context"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Compare judges two sides, each a revision or an input, and stores nothing.
func (s *Service) Compare(ctx context.Context, request *api.CompareRequest) (*api.CompareResponse, error) {
	sides := []*api.Side{request.GetOld(), request.GetNew()}
	var uploads []input
	for _, side := range sides {
		if side.GetRevision() == 0 {
			uploads = append(uploads, side)
		} else if partsGiven(side) > 0 {
			return nil, invalid("a side is either a revision or an input")
		}
	}
	role := api.Role_ROLE_READ
	if len(uploads) > 0 {
		role = api.Role_ROLE_CHECK
	}
	// Two inputs need no contract, and then have the default policy.
	var contract *api.Contract
	var err error
	if request.GetContract() == "" && len(uploads) == len(sides) {
		err = requireRole(ctx, role)
	} else {
		contract, err = s.authorizedContract(ctx, role, request.GetContract())
	}
	if err != nil {
		return nil, err
	}

	response := &api.CompareResponse{}
	err = s.withInputs(ctx, uploads, func(uploaded []*shape.Contract) error {
		shapes, err := s.sideShapes(ctx, contract.GetName(), sides, uploaded)
		if err != nil {
			return err
		}
		before, after := shapes[0], shapes[1]
		if err := cmp.Or(requireDefinitions(before, after), requireDefinitions(after, before)); err != nil {
			return err
		}
		check := gate.Check{Purpose: gate.Comparing, Frozen: before, Current: after}
		if policy := contract.GetPolicy(); len(policy.GetOverrides())+len(policy.GetAny().GetMessages()) > 0 {
			// A pattern may be for a package or a message that neither side has.
			check.Related, err = s.headShapes(ctx, contract.GetName())
			if err != nil {
				return err
			}
		}
		j, err := decide(ctx, contract, check)
		if err != nil {
			return err
		}
		response.Report, err = j.report(ctx)
		return err
	})
	return response, err
}

// sideShapes returns a shape for each side: its revision's, or else the next of uploaded.
func (s *Service) sideShapes(
	ctx context.Context, contract string, sides []*api.Side, uploaded []*shape.Contract,
) ([]*shape.Contract, error) {
	var shapes []*shape.Contract
	for _, side := range sides {
		if side.GetRevision() == 0 {
			shapes = append(shapes, uploaded[0])
			uploaded = uploaded[1:]
			continue
		}
		_, frozen, err := s.RevisionShape(ctx, contract, side.GetRevision())
		if err != nil {
			return nil, err
		}
		shapes = append(shapes, frozen)
	}
	return shapes, nil
}
