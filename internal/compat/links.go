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
	enlist := func(f *Finding, within *pair) {
		for _, l := range f.links {
			dependents[l.pair] = append(dependents[l.pair], dependent{f, l, within})
		}
	}
	for _, f := range reported {
		enlist(f, nil)
	}
	for _, p := range j.pairs {
		if p.relation == retargeted {
			for _, f := range p.findings {
				enlist(f, p)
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
	origins := map[causeKey]*Finding{}
	for _, f := range reported {
		f.explainCauses(origins)
	}
}

// absorb and follow report whether a verdict rose. A cause is recorded only
// when it does, so a chain of causes never loops.
func (p *pair) absorb(f *Finding) (rose bool) {
	for e := range f.Impact {
		for d, verdict := range f.Impact[e] {
			if verdict > p.impact[e][d] {
				p.impact[e][d], p.causes[e][d], rose = verdict, f, true
			}
		}
	}
	return rose
}

func (f *Finding) follow(l link) (rose bool) {
	for e := range l.pair.impact {
		for d, verdict := range l.pair.impact[e] {
			applies := l.json
			if Encoding(e) == Binary {
				applies = l.binary
			}
			if applies && verdict > f.Impact[e][d] {
				f.Impact[e][d], f.Causes[e][d], rose = verdict, l.pair.causes[e][d], true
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

// origin returns the end of a chain of causes.
func origin(key causeKey, known map[causeKey]*Finding) *Finding {
	next := key.finding.Causes[key.encoding][key.direction]
	if next == nil {
		return key.finding
	}
	if known[key] == nil {
		known[key] = origin(causeKey{next, key.encoding, key.direction}, known)
	}
	return known[key]
}

// explainCauses adds to the effect the difference behind each encoding's verdict.
func (f *Finding) explainCauses(origins map[causeKey]*Finding) {
	if len(f.links) == 0 {
		return
	}
	var told []*Finding
	for _, e := range AllEncodings() {
		for d, cause := range f.Causes[e] {
			if cause == nil || f.Impact[e][d] < f.Impact.On(e) || e == StrictJSON && f.Impact.On(e) == f.Impact.On(JSON) {
				continue
			}
			if cause = origin(causeKey{cause, e, Direction(d)}, origins); !slices.Contains(told, cause) {
				told = append(told, cause)
				f.Effect = join(f.Effect, fmt.Sprintf("Seen from a peer, %s %s.", cause.Subject, cause.Title), cause.Effect)
			}
			break
		}
	}
	for _, l := range f.links {
		if l.pair.impact.Worst(AllEncodings()) != Safe {
			f.Remedy = join(l.remedy, f.Remedy)
		}
	}
	if f.Impact.Worst(AllEncodings()) == Safe {
		f.Remedy = ""
	}
}

func join(sentences ...string) string {
	text := ""
	for _, sentence := range sentences {
		if text != "" && sentence != "" {
			text += " "
		}
		text += sentence
	}
	return text
}
