package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/project/history"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// AcceptAll stands for the ID of every finding.
const AcceptAll = "all"

// FreezeRequest says what to freeze.
type FreezeRequest struct {
	Inputs []string
	// BaseRef, if set, freezes afresh from the merge base with this git ref.
	BaseRef string
	// History learns retired numbers from the git history of the sources.
	History bool
	// Accept has the IDs of the findings and groups to let through, and Reason says why.
	Accept []string
	Reason string
}

// FreezeResult is what a freeze did. Unless its outcome is a pass, it wrote nothing.
type FreezeResult struct {
	*Result
	// Created is set if there was no frozen folder before.
	Created      bool
	FilesChanged int
	// Past is nil unless the history was read.
	Past *history.Past
}

// Freeze records the inputs as the frozen contract, if the gate lets them through.
func (p *Project) Freeze(ctx context.Context, request FreezeRequest) (*FreezeResult, error) {
	request.Reason = strings.TrimSpace(request.Reason)
	if len(request.Accept) > 0 && request.Reason == "" {
		return nil, errors.New(`--accept needs --reason "TEXT": say why no peer is hurt`)
	}
	if request.Reason == gate.AcceptedByPolicy {
		return nil, errors.New("that --reason is kept for what fail-on lets pass: say why no peer is hurt")
	}
	current, err := p.LoadToCheck(ctx, request.Inputs...)
	if err != nil {
		return nil, err
	}
	base, err := p.base(ctx, request.BaseRef, current)
	if err != nil {
		return nil, err
	}
	check := gate.Check{Purpose: gate.Freezing, Current: current, Base: base.forGate(), Accept: request.acceptor()}
	check.NamedInputs = len(request.Inputs) > 0
	result := &FreezeResult{}
	if request.History {
		result.Past, err = p.readHistory(ctx, request.Inputs, "HEAD", current)
		if err != nil {
			return nil, err
		}
		check.Learned = result.Past.Memory
	}

	unlock, err := lockfile.Lock(ctx, p.FrozenPath())
	if err != nil {
		return nil, err
	}
	defer unlock()
	folder, err := p.openToFreeze(ctx, check.Base)
	if err != nil {
		return nil, err
	}
	check.Frozen = folder.Contract
	if err := p.requireDefinitions(request.Inputs, current, check.Frozen, check.ComparedWith()); err != nil {
		return nil, err
	}
	result.Result, err = p.decide(ctx, check, base.notes()...)
	if err != nil {
		return nil, err
	}
	if base != nil && !request.History {
		result.Past, err = p.relearn(ctx, request.Inputs, base, folder, result.Result)
		if err != nil {
			return nil, err
		}
		if result.Past != nil {
			check.Learned = allLearned(result.Past)
			result.Result, err = p.decide(ctx, check, base.notes()...)
			if err != nil {
				return nil, err
			}
		}
	}
	if err := request.requireKnownIDs(result.Decision, folder.Contract.Accepted); err != nil {
		return nil, err
	}
	if result.Outcome() != gate.Passed {
		return result, nil
	}
	result.Created = result.NothingFrozen && !folder.Exists()
	result.FilesChanged, err = p.save(ctx, result.Decision, folder, base)
	return result, err
}

// save carries out a decision that has passed, and returns how many files that changed.
func (p *Project) save(ctx context.Context, decision *gate.Decision, folder *lockfile.Folder, base *base) (int, error) {
	next, written := decision.Next()
	if err := p.requireNamed(folder, base, written); err != nil {
		return 0, err
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	return folder.Save(next, written)
}

func (p *Project) readHistory(
	ctx context.Context, inputs []string, tip string, current *shape.Contract,
) (*history.Past, error) {
	if slices.ContainsFunc(inputs, load.IsRemote) {
		return nil, errors.New("--history needs the sources in the work tree as its input")
	}
	meter := p.start(ReadingHistory)
	defer meter.Finish()
	past, err := history.Learn(ctx, p.loader(), inputs, tip, current, meter.Update)
	return &past, err
}

func (r FreezeRequest) acceptor() gate.Acceptor {
	chosen := map[string]bool{}
	for _, id := range r.Accept {
		chosen[id] = true
	}
	return func(ruling gate.Ruling) (string, bool) {
		return r.Reason, chosen[AcceptAll] || chosen[ruling.ID] || chosen[ruling.IDToAccept()]
	}
}

// requireKnownIDs refuses an ID that fits no finding or group, unless it was accepted
// before: the same command can then be run again.
func (r FreezeRequest) requireKnownIDs(decision *gate.Decision, earlier []shape.Acceptance) error {
	known := map[string]bool{AcceptAll: true}
	for _, ruling := range decision.Rulings {
		known[ruling.ID] = true
		known[ruling.IDToAccept()] = true
	}
	for _, acceptance := range earlier {
		known[acceptance.ID] = true
	}
	// The frozen file has only the IDs of a group's findings, so the reason must show a second run.
	hasSameReason := func(a shape.Acceptance) bool { return a.Reason == r.Reason }
	isSecondRun := decision.Outcome() == gate.Passed && slices.ContainsFunc(earlier, hasSameReason)
	const help = "an ID changes with its change, so run wirefreeze check for the current ones"
	for _, id := range r.Accept {
		switch {
		case known[id]:
		case !gate.IsGroupID(id):
			return fmt.Errorf("--accept %s: no finding has this ID; %s", id, help)
		case !isSecondRun:
			return fmt.Errorf("--accept %s: no group has this ID; %s", id, help)
		}
	}
	return nil
}
