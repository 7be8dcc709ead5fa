// Package compat matches an old contract with a new one and judges each
// difference. It is pure: it reads nothing else, and changes neither contract.
//
// docs/rules.md defines compatibility in prose.
package compat

import (
	"context"
	"slices"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Options adjust a comparison. The zero Options judge the wire shape of every package.
type Options struct {
	// Scope selects the packages whose changes are reported.
	Scope shape.Scope
	// Unrelated is nil if the new side descends from the old.
	Unrelated Unrelated
	// Any says which messages travel in an Any.
	Any AnyPayloads
	// Families are the further families of facts to judge.
	Families []Family
	// Related are further versions of the contract. No remedy offers a number that
	// one of them has used.
	Related []*shape.Contract
}

// Result is a comparison of two contracts.
type Result struct {
	Old, New *shape.Contract
	Findings []*Finding
	// Unrecorded are the families that could not be judged in some package,
	// because only New records them there. If there are neither these nor
	// Findings, freezing New would change nothing in scope.
	Unrecorded []shape.Family

	matching           *matching
	oldReach, newReach func() reachIndex
	flows              *flows
}

// Compare judges the changes from one contract to another. The memory of before
// counts; that of after is ignored. It stops soon after ctx is done.
func Compare(ctx context.Context, before, after *shape.Contract, options Options) (*Result, error) {
	m, err := match(ctx, before, after, options)
	if err != nil {
		return nil, err
	}
	j := &judge{
		matching:       m,
		unrelated:      options.Unrelated,
		related:        options.Related,
		masks:          sync.OnceValue(func() map[shape.Name]shape.Name { return maskedMessages(before) }),
		placesHolding:  sync.OnceValue(func() map[shape.Name][]shape.Name { return placesWithMemory(before) }),
		heldOutOfScope: sync.OnceValue(func() map[shape.Name]bool { return typesHeldOutOfScope(before, m.scope) }),
		oldExtendees:   sync.OnceValue(func() map[string]shape.Name { return Extendees(before) }),
		newExtendees:   sync.OnceValue(func() map[string]shape.Name { return Extendees(after) }),
	}
	findings, err := j.wireFindings(ctx)
	if err != nil {
		return nil, err
	}
	further, unrecorded, err := j.familyFindings(ctx, options.Families)
	if err != nil {
		return nil, err
	}
	result := newResult(m, j.inScope(append(findings, further...)))
	result.Unrecorded = unrecorded
	return result, ctx.Err()
}

// NewResult takes findings about two contracts that were made outside this
// package, and gives them their IDs, their order and their reach.
func NewResult(before, after *shape.Contract, findings ...*Finding) *Result {
	return newResult(&matching{old: before, new: after}, findings)
}

func newResult(m *matching, findings []*Finding) *Result {
	r := &Result{Old: m.old, New: m.new, Findings: identify(findings), matching: m}
	reachIn := func(c *shape.Contract, isOld bool) func() reachIndex {
		return sync.OnceValue(func() reachIndex { return newReachIndex(around(c, r.Findings, isOld), m.anyPayloads) })
	}
	r.oldReach = reachIn(r.Old, true)
	r.newReach = reachIn(r.New, false)
	for _, f := range r.Findings {
		f.Of = r
	}
	return r
}

// judge turns a matching into findings.
type judge struct {
	*matching
	oldExtendees, newExtendees func() map[string]shape.Name
	// masks is maskedMessages for the old side.
	masks func() map[shape.Name]shape.Name
	// placesHolding is placesWithMemory for the old side.
	placesHolding func() map[shape.Name][]shape.Name
	// heldOutOfScope is typesHeldOutOfScope for the old side.
	heldOutOfScope func() map[shape.Name]bool
	// recalls has the values of recalled, in the order in which they were found.
	recalls   []*recall
	unrelated Unrelated
	related   []*shape.Contract
}

func (j *judge) wireFindings(ctx context.Context) ([]*Finding, error) {
	findings := j.rpcs()
	for _, p := range j.pairs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.oldMessage != nil {
			p.findings = j.message(p)
		} else {
			p.findings = j.enum(p)
		}
		if p.relation != retargeted {
			findings = append(findings, p.findings...)
		}
	}
	findings = append(findings, j.types()...)
	findings = append(findings, j.arrivals()...)
	j.followLinks(findings)
	return findings, nil
}

// inScope keeps a type that moved out of scope, under the package that it left.
func (j *judge) inScope(findings []*Finding) []*Finding {
	return slices.DeleteFunc(findings, func(f *Finding) bool {
		if !j.scope.Has(f.Package) && f.rename != nil {
			f.Package = f.oldPackage
		}
		return !j.scope.Has(f.Package)
	})
}

// Extendees returns the message that each extension extends, by its Field.Name.
func Extendees(c *shape.Contract) map[string]shape.Name {
	extendees := map[string]shape.Name{}
	for name, m := range c.Messages {
		for i := range m.Fields {
			if f := &m.Fields[i]; f.IsExtension() {
				extendees[f.Name] = name
			}
		}
	}
	return extendees
}
