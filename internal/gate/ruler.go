package gate

import (
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Ruler holds findings to a policy. It is for one goroutine.
type Ruler struct {
	policy    Policy
	byPackage map[shape.Name]Terms
}

// NewRuler returns the ruler of a policy.
func NewRuler(policy Policy) *Ruler {
	return &Ruler{policy: policy, byPackage: map[shape.Name]Terms{}}
}

// Rule rules on one finding.
func (r *Ruler) Rule(f *compat.Finding) Ruling {
	terms := r.packageTerms(f.Package)
	return Ruling{Finding: f, Terms: terms, Verdict: f.Impact.Worst(terms.Encodings)}
}

// RuleAll rules on each finding.
func (r *Ruler) RuleAll(findings []*compat.Finding) Rulings {
	rulings := make(Rulings, len(findings))
	for i, f := range findings {
		rulings[i] = r.Rule(f)
	}
	rulings.sort()
	return rulings
}

func (r *Ruler) packageTerms(pkg shape.Name) Terms {
	terms, known := r.byPackage[pkg]
	if !known {
		terms = r.policy.For(pkg)
		r.byPackage[pkg] = terms
	}
	return terms
}
