package cli

import (
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/load"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// checkWithBase reports what a plain check does, and with it each harmful
// change since the base: those that the frozen files hide fail, and those that
// were accepted are there for the reviewer to see.
func (a *app) checkWithBase(p *project, inputs []string, base *shape.Contract, folder *lockfile.Folder, current *shape.Contract) error {
	f, policy, frozen := p.flags, p.Config.Policy, folder.Contract
	if !folder.Exists() {
		frozen = base
	}
	current = load.Beside(current, frozen)
	scope, err := f.scope(base, frozen, current)
	if err != nil {
		return err
	}
	findings := compat.Compare(frozen, current, scope).Findings
	reported := map[string]bool{}
	for _, finding := range findings {
		reported[finding.Digest] = true
	}
	rulings := policy.Apply(findings)

	isSafe := func(r gate.Ruling) bool { return r.Verdict == compat.Safe }
	sinceBase := slices.DeleteFunc(policy.Apply(compat.Compare(base, current, scope).Findings), isSafe)
	sinceBase.Accept(compat.NewCover(compat.AcceptedSince(base.Accepted, folder.Contract.Accepted)).Reason)
	var toAccept []*api.Finding
	for _, r := range sinceBase {
		if !r.Accepted {
			toAccept = append(toAccept, &api.Finding{Id: r.ID, Verdict: report.VerdictMessage(r.Verdict)})
		}
		if !reported[r.Digest] {
			r.Title += ", since " + *f.base
			rulings = append(rulings, r)
		}
	}
	rulings = append(rulings, slices.DeleteFunc(policy.Apply(compat.Forgotten(base, folder.Contract, scope)), isSafe)...)
	rulings.Sort()

	r := report.Build(rulings, f.witnessLimit())
	if !folder.Exists() && r.GetOutcome() != api.Outcome_OUTCOME_FAILED {
		return f.noContract(folder.Path, inputs)
	}
	var text report.Text
	switch {
	case len(r.GetFindings()) == 0 && base.Empty():
		text.Summary = "Passed: " + matches(inputs) + " the frozen contract, and " + *f.base + " has none yet."
	case len(r.GetFindings()) == 0:
		text.Summary = "Passed: " + matches(inputs) + " the frozen contract, and no break since " + *f.base + " is hidden (" + report.Census(current, scope) + ")."
	case !slices.ContainsFunc(r.GetFindings(), func(f *api.Finding) bool { return !f.GetAccepted() }):
		text.Summary = "Passed: " + report.CountsText(r.GetCounts()) + " since " + *f.base + ", accepted."
	case len(toAccept) > 0:
		text.Advice = freezeAdvice(f.freezeLine(inputs), toAccept)
	default:
		text.Advice = []string{"Nothing that was merged is broken. Bring the frozen files up to date with:", "  " + shellLine(f.freezeLine(inputs))}
	}
	return a.conclude(f, r, text)
}
