package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

const (
	pendingShown = 5
	// A branch that nobody has checked for this long is taken to be abandoned.
	pendingAge = 14 * 24 * time.Hour
)

// LineState is how a line stands.
type LineState struct {
	Line *api.Line
	Head *api.Revision
	// LastCheck is nil if there is none.
	LastCheck *api.Check
}

// ContractState is how a contract stands on its main line, or else on its first.
type ContractState struct {
	Name string
	LineState
	// Pending findings await approval, on any line. MorePending says that the list is cut.
	Pending     []*store.Finding
	MorePending bool
}

// Overview is ListContracts with the state of each contract. It also returns the
// token of the next page.
func (s *Service) Overview(ctx context.Context, request *api.ListContractsRequest) ([]ContractState, string, error) {
	list, err := s.ListContracts(ctx, request)
	if err != nil {
		return nil, "", err
	}
	var states []ContractState
	for _, contract := range list.GetContracts() {
		name := contract.GetName()
		line, err := s.lineState(ctx, name, "", "")
		if err != nil {
			return nil, "", err
		}
		pending, err := s.store.PendingFindings(ctx, name, pendingAge, pendingShown+1)
		if err != nil {
			return nil, "", err
		}
		states = append(states, ContractState{
			Name:        name,
			LineState:   line,
			Pending:     pending[:min(len(pending), pendingShown)],
			MorePending: len(pending) > pendingShown,
		})
	}
	return states, list.GetNextPageToken(), nil
}

// LineState returns how a line stands, going by the checks from one branch. An
// empty line means main, or else the first. An empty branch means any.
func (s *Service) LineState(ctx context.Context, contract, line, branch string) (LineState, error) {
	if err := authorize(ctx, api.Role_ROLE_READ, contract); err != nil {
		return LineState{}, err
	}
	return s.lineState(ctx, contract, line, branch)
}

func (s *Service) lineState(ctx context.Context, contract, name, branch string) (LineState, error) {
	line, err := s.lineOrFirst(ctx, contract, name)
	if err != nil {
		return LineState{}, err
	}
	head, err := s.store.Revision(ctx, contract, line.GetHead())
	if err != nil {
		return LineState{}, err
	}
	lastCheck, err := orNil(s.store.LastCheck(ctx, contract, line.GetName(), branch))
	return LineState{Line: line, Head: head, LastCheck: lastCheck}, err
}

func (s *Service) lineOrFirst(ctx context.Context, contract, name string) (*api.Line, error) {
	line, err := s.store.Line(ctx, contract, cmp.Or(name, DefaultLine))
	if name == "" && errors.Is(err, store.ErrNotFound) {
		lines, _, err := s.store.Lines(ctx, contract, store.Page{Size: 1})
		if err != nil {
			return nil, err
		}
		if len(lines) > 0 {
			return lines[0], nil
		}
	}
	return line, orNoLine(err, contract, name)
}
