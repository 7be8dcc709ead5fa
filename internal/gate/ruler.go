package gate

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Ruler holds findings to a policy. It is for one goroutine.
//
// Policy follows reach: a type's bytes travel wherever something holds it, so it
// is held to the strictest terms of its own package and of all that reach it.
type Ruler struct {
	// termsFor gives a package's own terms. They are the same for all unless varies is set.
	termsFor func(pkg shape.Name) Terms
	varies   bool

	byPackage map[shape.Name]Terms
	byType    map[*shape.Contract]map[shape.Name]Terms
}

// NewRuler returns the ruler of a policy.
func NewRuler(policy Policy) *Ruler { return Check{Policy: policy}.ruler() }

// ruler holds each package to the strictest of the policies that apply.
func (c Check) ruler() *Ruler {
	var basePolicies []Policy
	if c.Base != nil {
		basePolicies = c.Base.Policies
	}
	hasOverrides := func(p Policy) bool { return len(p.Overrides) > 0 }
	return &Ruler{
		termsFor: func(pkg shape.Name) Terms {
			terms := c.termsUnder(c.Policy, pkg)
			for _, policy := range basePolicies {
				terms = strictest(terms, c.termsUnder(policy, pkg))
			}
			return terms
		},
		varies:    hasOverrides(c.Policy) || slices.ContainsFunc(basePolicies, hasOverrides),
		byPackage: map[shape.Name]Terms{},
		byType:    map[*shape.Contract]map[shape.Name]Terms{},
	}
}

// withDefaults returns a policy with the default that the check's purpose has.
func (c Check) withDefaults(policy Policy) Policy {
	if c.Purpose == Verifying {
		policy.Terms = policy.Or(Terms{FailOn: FailOnAny})
	}
	return policy
}

// termsUnder returns a package's terms in this check, under one policy.
func (c Check) termsUnder(policy Policy, pkg shape.Name) Terms {
	terms := c.Forced.Or(c.withDefaults(policy).For(pkg))
	if c.Purpose == Freezing {
		terms.FailOn = max(terms.FailOn, FailOnRisky)
	}
	return terms
}

// Apply rules on one finding.
func (r *Ruler) Apply(f *compat.Finding) Ruling {
	terms := r.packageTerms(f.Package)
	if r.varies {
		oldName, newName := typeNames(f)
		terms = r.tightenByReach(terms, f.Of.Old, oldName)
		terms = r.tightenByReach(terms, f.Of.New, newName)
	}
	return Ruling{Finding: f, Terms: terms, Verdict: f.Impact.Worst(terms.Encodings)}
}

// ApplyAll rules on each finding.
func (r *Ruler) ApplyAll(findings []*compat.Finding) Rulings {
	rulings := make(Rulings, len(findings))
	for i, f := range findings {
		rulings[i] = r.Apply(f)
	}
	rulings.sort()
	return rulings
}

func (r *Ruler) packageTerms(pkg shape.Name) Terms {
	terms, known := r.byPackage[pkg]
	if !known {
		terms = r.termsFor(pkg)
		r.byPackage[pkg] = terms
	}
	return terms
}

func (r *Ruler) tightenByReach(terms Terms, c *shape.Contract, typeName shape.Name) Terms {
	if typeName == "" {
		return terms
	}
	if r.byType[c] == nil {
		r.byType[c] = r.typeTerms(c)
	}
	if reaching, isReached := r.byType[c][typeName]; isReached {
		return strictest(terms, reaching)
	}
	return terms
}

// typeTerms returns, for each type, the strictest terms of the packages that
// reach it. Packages with equal terms share one walk, and few terms are possible.
func (r *Ruler) typeTerms(c *shape.Contract) map[shape.Name]Terms {
	groupOf := map[shape.Name]string{}
	groups := map[string]Terms{}
	for pkg := range c.Packages() {
		terms := r.packageTerms(pkg)
		groupOf[pkg] = terms.String()
		groups[terms.String()] = terms
	}
	byType := map[shape.Name]Terms{}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		terms := groups[group]
		for name := range c.ReachedFrom(func(pkg shape.Name) bool { return groupOf[pkg] == group }) {
			byType[name] = strictest(byType[name].Or(terms), terms)
		}
	}
	return byType
}

// typeNames returns the names, on each side, of the type that a finding lies in.
// One is empty if that side lacks the type, and both are for a finding about an rpc.
func typeNames(f *compat.Finding) (oldName, newName shape.Name) {
	site := f.Site
	switch {
	case site.OldRPC != nil || site.NewRPC != nil:
		return "", ""
	case site.IsEnum():
		return enumName(site.OldEnum), enumName(site.NewEnum)
	case site.OldMessage != nil || site.NewMessage != nil:
		return messageName(site.OldMessage), messageName(site.NewMessage)
	case isType(f.Of.Old, f.Subject) || isType(f.Of.New, f.Subject):
		return f.Subject, f.Subject
	}
	return f.Subject.Parent(), f.Subject.Parent() // It is about a member, which may be retired.
}

func isType(c *shape.Contract, name shape.Name) bool {
	_, _, isDefined := describe(c, name)
	return isDefined
}

func enumName(e *shape.Enum) shape.Name {
	if e == nil {
		return ""
	}
	return e.Name
}

func messageName(m *shape.Message) shape.Name {
	if m == nil {
		return ""
	}
	return m.Name
}
