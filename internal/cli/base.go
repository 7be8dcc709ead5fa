package cli

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	api "github.com/wirefreeze/wirefreeze/internal/gen/wirefreeze/v1"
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
	result := compat.Compare(frozen, current, scope)
	plain := report.Build(result, policy.Apply(result.Findings), f.witnessLimit())
	reported := map[string]bool{}
	for _, finding := range result.Findings {
		reported[finding.Digest] = true
	}

	sinceBase := compat.Compare(base, current, scope)
	rulings := policy.Apply(sinceBase.Findings)
	rulings.Accept(compat.NewCover(compat.AcceptedSince(base.Accepted, folder.Contract.Accepted)).Reason)
	rulings = slices.DeleteFunc(rulings, func(r gate.Ruling) bool { return r.Verdict == compat.Safe })
	var toAccept []*api.Finding
	for _, r := range rulings {
		if !r.Accepted {
			toAccept = append(toAccept, &api.Finding{Id: r.ID, Verdict: report.VerdictMessage(r.Verdict)})
		}
	}
	rulings = slices.DeleteFunc(rulings, func(r gate.Ruling) bool { return reported[r.Digest] })
	hidden := report.Build(sinceBase, rulings, f.witnessLimit())
	for _, finding := range hidden.GetFindings() {
		finding.Title += ", since " + *f.base
	}
	forgotten := policy.Apply(compat.Forgotten(base, folder.Contract, scope))
	forgotten = slices.DeleteFunc(forgotten, func(r gate.Ruling) bool { return r.Verdict == compat.Safe })

	r := report.Merge(plain, hidden, report.Build(sinceBase, forgotten, f.witnessLimit()))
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
