package server

import (
	"context"
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// judgement is a comparison under a policy, before any approval.
type judgement struct {
	policy  gate.Policy
	result  *compat.Result
	rulings gate.Rulings
	// siblingOf has the other line of each finding that is about one.
	siblingOf map[*compat.Finding]string
	// affected is nil unless live applications were looked for.
	affected map[shape.Name][]*api.Deployment
}

func checkFindings(count int) error {
	if count > maxFindings {
		return exhausted("%d findings are more than the limit of %d", count, maxFindings)
	}
	return nil
}

// judge holds every package to forced, as far as that is set.
func judge(before, after *shape.Contract, message *api.Policy, forced gate.Terms) (*judgement, error) {
	policy, err := report.ReadPolicy(message)
	if err != nil {
		return nil, err
	}
	j := &judgement{policy: policy.Forcing(forced), result: compat.Compare(before, after, nil), siblingOf: map[*compat.Finding]string{}}
	j.rulings = j.policy.Apply(j.result.Findings)
	return j, checkFindings(len(j.rulings))
}

// judgeOnLine judges an input against a line's head and the other lines, and
// finds the live applications that it would hurt.
func (s *service) judgeOnLine(ctx context.Context, contract *api.Contract, line string, head *api.Revision, current *shape.Contract, forced gate.Terms) (*judgement, error) {
	frozen, err := s.shapeOf(ctx, head.GetDigest())
	if err != nil {
		return nil, err
	}
	j, err := judge(frozen, current, contract.GetPolicy(), forced)
	if err != nil || len(j.rulings) == 0 {
		return j, err
	}
	heads, err := s.heads(ctx, contract.GetName())
	if err != nil {
		return nil, err
	}
	j.addConflicts(slices.DeleteFunc(slices.Clone(heads), func(other lineHead) bool { return other.Line == line || other.Digest == head.GetDigest() }))
	if j.rulings[0].Verdict != compat.Safe {
		live, err := s.liveApps(ctx, contract.GetName(), "")
		if err != nil {
			return nil, err
		}
		j.affected = newFleetJudge(j.policy, heads).Affected(current, live)
	}
	return j, checkFindings(len(j.rulings))
}

type lineHead struct {
	*store.LineHead
	shape *shape.Contract
}

// heads returns one line for each shape that is at the head of any.
func (s *service) heads(ctx context.Context, contract string) (heads []lineHead, err error) {
	lines, err := s.store.Heads(ctx, contract)
	seen := map[string]bool{}
	for i := 0; i < len(lines) && err == nil; i++ {
		if head := (lineHead{LineHead: lines[i]}); !seen[head.Digest] {
			head.shape, err = s.shapeOf(ctx, head.Digest)
			heads, seen[head.Digest] = append(heads, head), true
		}
	}
	return heads, err
}

// addConflicts passes over a difference that was accepted on any line, in
// either direction: it is the same break, already weighed.
func (j *judgement) addConflicts(siblings []lineHead) {
	accepted := slices.Clone(j.result.Old.Accepted)
	for _, s := range siblings {
		accepted = append(accepted, s.shape.Accepted...)
	}
	var reversed []shape.Acceptance
	for _, a := range accepted {
		if a.Before, a.After = a.After, a.Before; a.Before != "" && a.After != "" {
			reversed = append(reversed, a)
		}
	}
	covers, reported := []compat.Cover{compat.NewCover(accepted), compat.NewCover(reversed)}, map[string]bool{}
	for _, r := range j.rulings {
		reported[r.Digest] = true
	}
	for _, s := range siblings {
		for _, r := range j.policy.Apply(compat.Conflicts(s.shape, j.result.Old, j.result.New)) {
			isAccepted := slices.ContainsFunc(covers, func(c compat.Cover) bool { _, ok := c.Reason(r.Finding); return ok })
			if r.Verdict != compat.Safe && !reported[r.Digest] && !isAccepted {
				r.Title += ", compared with the line " + s.Line
				reported[r.Digest], j.siblingOf[r.Finding], j.rulings = true, s.Line, append(j.rulings, r)
			}
		}
	}
	j.rulings.Sort()
}

func (j *judgement) report() *api.Report {
	r := report.Build(j.rulings, report.MaxWitnessed)
	for i, f := range r.GetFindings() {
		ruling := j.rulings[i]
		if f.SiblingLine = j.siblingOf[ruling.Finding]; j.affected != nil && ruling.Verdict != compat.Safe {
			f.Affected = report.Affected(j.affected[ruling.Subject])
		}
	}
	return r
}

// needsApproval returns the findings that fail unless somebody approves them.
func (j *judgement) needsApproval() (findings []store.Finding) {
	for _, r := range j.rulings {
		if r.Fails && r.Verdict != compat.Safe {
			findings = append(findings, store.Finding{
				Digest: r.Digest, ID: r.ID, Rule: string(r.Rule), Title: string(r.Subject) + " " + r.Title, Verdict: report.VerdictMessage(r.Verdict),
			})
		}
	}
	return findings
}

// keep stores a judgement as a check, and then applies the open approvals to
// the check and its report.
func (j *judgement) keep(ctx context.Context, tx store.Tx, check *api.Check, r *api.Report, open map[string]*api.Approval) error {
	if err := checkReport(r); err != nil {
		return err
	}
	findings, approved := j.needsApproval(), map[string]bool{}
	for _, f := range findings {
		if open[f.Digest] != nil {
			approved[f.ID] = true
		}
	}
	check.Author, check.Counts = callerOf(ctx).token.GetName(), r.GetCounts()
	check.Unapproved, check.Outcome = int32(len(findings)-len(approved)), report.OutcomeWith(r, approved)
	check.PassedWhenRun = check.GetOutcome() == api.Outcome_OUTCOME_PASSED
	err := tx.AddCheck(ctx, check, r, findings)
	report.Approve(r, approved)
	return err
}
