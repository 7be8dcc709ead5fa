package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/page"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

const (
	contractsToAPage = 40
	entriesToAList   = 15
	linesToAPage     = 200
	pendingShown     = 5
	// A branch that nobody has checked for this long is taken to be abandoned.
	pendingAge = 14 * 24 * time.Hour
)

func (v *visit) home() error {
	ctx := v.r.Context()
	list, err := v.ListContracts(ctx, &api.ListContractsRequest{PageSize: contractsToAPage, PageToken: v.r.URL.Query().Get("after")})
	if err != nil {
		return err
	}
	home := page.Home{NextPage: list.GetNextPageToken(), ServerURL: absoluteURL(ctx, "")}
	for _, contract := range list.GetContracts() {
		entry := page.ContractState{Name: contract.GetName()}
		line, err := v.line(entry.Name, "")
		if err != nil {
			return err
		}
		if entry.State, err = v.state(line, ""); err != nil {
			return err
		}
		pending, err := v.store.PendingFindings(ctx, entry.Name, pendingAge, pendingShown+1)
		if err != nil {
			return err
		}
		entry.Pending, entry.MorePending = pending[:min(len(pending), pendingShown)], len(pending) > pendingShown
		home.Contracts = append(home.Contracts, entry)
	}
	return v.show(home)
}

// line returns the named line; without a name, main or else the first.
func (v *visit) line(contract, name string) (*api.Line, error) {
	line, err := v.store.Line(v.r.Context(), contract, cmp.Or(name, DefaultLine))
	if name == "" && errors.Is(err, store.ErrNotFound) {
		if lines, _, _ := v.store.Lines(v.r.Context(), contract, store.Page{Size: 1}); len(lines) > 0 {
			return lines[0], nil
		}
	}
	return line, noLine(err, contract, name)
}

func (v *visit) state(line *api.Line, branch string) (state page.State, err error) {
	ctx := v.r.Context()
	if state.Head, err = v.store.Revision(ctx, line.GetContract(), line.GetHead()); err != nil {
		return state, err
	}
	if state.LastCheck, err = v.store.LastCheck(ctx, line.GetContract(), line.GetName(), branch); errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return state, err
}

// pathContract authorizes the contract in the path. A name that none can have
// is an unknown address.
func (v *visit) pathContract() (*api.Contract, error) {
	name := v.r.PathValue("contract")
	if !contractName.MatchString(name) {
		return nil, errNoPage
	}
	return v.readable(v.r.Context(), name)
}

func (v *visit) pathLine() (*api.Contract, *api.Line, error) {
	contract, err := v.pathContract()
	if err != nil {
		return nil, nil, err
	}
	line, err := v.line(contract.GetName(), v.r.URL.Query().Get("line"))
	return contract, line, err
}

func (v *visit) contractPage() (err error) {
	ctx := v.r.Context()
	p := page.Contract{At: v.at(), ServerURL: absoluteURL(ctx, "")}
	if p.Contract, p.Line, err = v.pathLine(); err != nil {
		return err
	}
	name, line, query := p.GetName(), p.Line.GetName(), p.At.Query
	var errs [5]error
	p.State, errs[0] = v.state(p.Line, "")
	p.Lines, _, errs[1] = v.store.Lines(ctx, name, store.Page{Size: linesToAPage})
	p.Revisions, errs[2] = v.ListRevisions(ctx, &api.ListRevisionsRequest{Contract: name, Line: line, PageSize: entriesToAList, PageToken: query.Get("revisions")})
	p.Checks, errs[3] = v.ListChecks(ctx, &api.ListChecksRequest{Contract: name, Line: line, PageSize: entriesToAList, PageToken: query.Get("checks")})
	p.Approvals, errs[4] = v.ListApprovals(ctx, &api.ListApprovalsRequest{Contract: name, Line: line, PageSize: entriesToAList, PageToken: query.Get("approvals")})
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if p.Fleet, err = v.fleet(p.Contract, p.Head); err != nil {
		return err
	}
	if i := slices.IndexFunc(p.Lines, func(l *api.Line) bool { return l.GetName() == DefaultLine }); i > 0 {
		p.Lines = slices.Concat(p.Lines[i:i+1], p.Lines[:i], p.Lines[i+1:])
	}
	return v.show(p)
}

func (v *visit) badge() error {
	_, line, err := v.pathLine()
	if err != nil {
		return err
	}
	state, err := v.state(line, v.r.URL.Query().Get("branch"))
	if err != nil {
		return err
	}
	var svg bytes.Buffer
	if err := page.WriteBadge(&svg, state); err != nil {
		return err
	}
	v.send("image/svg+xml", svg.Bytes())
	return nil
}

func (v *visit) checkPage() error {
	reply, err := v.GetCheck(v.r.Context(), &api.GetCheckRequest{Id: v.r.PathValue("id")})
	if err != nil {
		return err
	}
	check := reply.GetCheck()
	// A refused first freeze of a line leaves a check, and no line.
	line, err := v.store.Line(v.r.Context(), check.GetContract(), check.GetLine())
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	p := page.Check{GetCheckResponse: reply, At: v.at(), Head: cmp.Or(line.GetHead(), check.GetRevision())}
	if v.mayApprove(check.GetContract()) {
		p.FormToken = v.formToken()
	}
	return v.show(p)
}

func (v *visit) approve() error {
	return v.decide(func(check *api.Check, id, reason string) error {
		_, err := v.Approve(v.r.Context(), &api.ApproveRequest{Contract: check.GetContract(), Line: check.GetLine(), FindingId: id, Reason: reason})
		return err
	})
}

func (v *visit) revoke() error {
	return v.decide(func(check *api.Check, id, reason string) error {
		_, err := v.Revoke(v.r.Context(), &api.RevokeRequest{Contract: check.GetContract(), Line: check.GetLine(), FindingId: id, Reason: reason})
		return err
	})
}

// decide goes on to the finding while others wait, and otherwise to the outcome.
func (v *visit) decide(decision func(check *api.Check, findingID, reason string) error) error {
	ctx, id := v.r.Context(), v.r.PostFormValue("finding")
	check, err := v.check(ctx, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if err := decision(check, id, v.r.PostFormValue("reason")); err != nil {
		return err
	}
	after, err := v.check(ctx, check.GetId())
	if err != nil {
		return err
	}
	if after.GetOutcome() == check.GetOutcome() {
		v.redirect(page.FindingPath(check.GetId(), id))
	} else {
		v.redirect(page.CheckPath(check.GetId()))
	}
	return nil
}

func revisionNumber(text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 1 {
		return 0, errNoPage
	}
	return number, nil
}

func (v *visit) comparison() error {
	contract, err := v.pathContract()
	if err != nil {
		return err
	}
	p := page.Comparison{Contract: contract.GetName(), At: v.at()}
	var oldErr, newErr error
	p.Old, oldErr = revisionNumber(p.At.Query.Get("old"))
	if p.New, newErr = revisionNumber(p.At.Query.Get("new")); oldErr != nil || newErr != nil {
		return invalid("choose two revisions by their numbers")
	}
	reply, err := v.Compare(v.r.Context(), &api.CompareRequest{Contract: p.Contract, Old: &api.Side{Revision: p.Old}, New: &api.Side{Revision: p.New}})
	if err != nil {
		return err
	}
	p.Report = reply.GetReport()
	return v.show(p)
}

func (v *visit) pathRevision() (contract string, number int64, err error) {
	found, err := v.pathContract()
	if err != nil {
		return "", 0, err
	}
	number, err = revisionNumber(v.r.PathValue("number"))
	return found.GetName(), number, err
}

func (v *visit) revisionPage() error {
	contract, number, err := v.pathRevision()
	if err != nil {
		return err
	}
	p := page.Revision{At: v.at()}
	if p.Revision, p.Shape, err = v.revisionShape(v.r.Context(), contract, number); err != nil {
		return err
	}
	return v.show(p)
}

func (v *visit) download() error {
	contract, number, err := v.pathRevision()
	if err != nil {
		return err
	}
	reply, err := v.GetRevision(v.r.Context(), &api.GetRevisionRequest{Contract: contract, Number: number})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%d.wire"`, contract, number))
	v.send("text/plain; charset=utf-8", []byte(reply.GetFrozenText()))
	return nil
}
