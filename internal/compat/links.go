package compat

import (
	"fmt"
	"slices"
)

// followLinks raises each finding about a retargeted type to the worst
// difference inside that type, at any depth. A verdict can rise only twice, so
// the work is linear in the number of links, cycles included.
func (j *judge) followLinks(reported []*Finding) {
	type dependent struct {
		finding *Finding
		link    link
		within  *pair
	}
	dependents := map[*pair][]dependent{}
	var risen []*pair
	addDependent := func(f *Finding, within *pair) {
		for _, l := range f.links {
			dependents[l.pair] = append(dependents[l.pair], dependent{f, l, within})
		}
	}
	for _, f := range reported {
		addDependent(f, nil)
	}
	for _, p := range j.pairs {
		if p.relation == retargeted {
			for _, f := range p.findings {
				addDependent(f, p)
				p.absorb(f)
			}
			risen = append(risen, p)
		}
	}
	for i := 0; i < len(risen); i++ {
		for _, d := range dependents[risen[i]] {
			if d.finding.follow(d.link) && d.within != nil && d.within.absorb(d.finding) {
				risen = append(risen, d.within)
			}
		}
	}
	deepestCauses := map[causeKey]*Finding{}
	for _, f := range reported {
		f.explainCauses(deepestCauses)
	}
}

// absorb raises the pair's verdicts to those of a finding in it, and reports
// whether any rose. A cause is recorded only then, so a chain of causes never loops.
func (p *pair) absorb(f *Finding) (rose bool) {
	for e := range f.Impact {
		for d, verdict := range f.Impact[e] {
			if verdict > p.impact[e][d] {
				p.impact[e][d] = verdict
				p.causes[e][d] = f
				rose = true
			}
		}
	}
	return rose
}

// follow raises the finding's verdicts to those of a linked pair, and reports whether any rose.
func (f *Finding) follow(l link) (rose bool) {
	for e := range l.pair.impact {
		for d, verdict := range l.pair.impact[e] {
			applies := l.json
			if Encoding(e) == Binary {
				applies = l.binary
			}
			if applies && verdict > f.Impact[e][d] {
				f.Impact[e][d] = verdict
				f.Causes[e][d] = l.pair.causes[e][d]
				rose = true
			}
		}
	}
	return rose
}

type causeKey struct {
	finding   *Finding
	encoding  Encoding
	direction Direction
}

// deepestCause returns the end of a chain of causes.
func deepestCause(key causeKey, known map[causeKey]*Finding) *Finding {
	next := key.finding.Causes[key.encoding][key.direction]
	if next == nil {
		return key.finding
	}
	if known[key] == nil {
		known[key] = deepestCause(causeKey{next, key.encoding, key.direction}, known)
	}
	return known[key]
}

// explainCauses adds to the effect the difference behind each encoding's verdict.
func (f *Finding) explainCauses(deepestCauses map[causeKey]*Finding) {
	if len(f.links) == 0 {
		return
	}
	var told []*Finding
	for _, e := range AllEncodings() {
		if e == StrictJSON && f.Impact.On(e) == f.Impact.On(JSON) {
			continue // What was said of JSON covers it.
		}
		for d, cause := range f.Causes[e] {
			if cause == nil || f.Impact[e][d] < f.Impact.On(e) {
				continue
			}
			deepest := deepestCause(causeKey{cause, e, Direction(d)}, deepestCauses)
			if !slices.Contains(told, deepest) {
				told = append(told, deepest)
				seen := fmt.Sprintf("Seen from a peer, %s %s.", deepest.Subject, deepest.Title)
				f.Effect = joinSentences(f.Effect, seen, deepest.Effect)
			}
			break
		}
	}
	for _, l := range f.links {
		if l.pair.impact.Worst(AllEncodings()) != Safe {
			f.Remedy = joinSentences(l.remedy, f.Remedy)
		}
	}
	if f.Impact.Worst(AllEncodings()) == Safe {
		f.Remedy = ""
	}
}
