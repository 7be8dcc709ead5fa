// Package compat matches an old contract with a new one and judges each
// difference. It is pure: it reads nothing else, and changes neither contract.
//
// docs/rules.md defines compatibility in prose.
package compat

import (
	"slices"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Result is a comparison of two contracts.
type Result struct {
	Old, New *shape.Contract
	// Findings is empty only if freezing New would change nothing in scope.
	Findings []*Finding

	matching           *matching
	oldReach, newReach func() reachIndex
	traffic            *traffic
}

// Compare judges the changes to the packages in scope. The memory of before
// counts; that of after is ignored.
func Compare(before, after *shape.Contract, scope shape.Scope) *Result {
	return compare(before, after, scope, nil)
}

func compare(before, after *shape.Contract, scope shape.Scope, unrelated unrelated) *Result {
	j := &judge{
		unrelated:    unrelated,
		matching:     match(before, after, scope),
		oldExtendees: sync.OnceValue(func() map[string]shape.Name { return Extendees(before) }),
		newExtendees: sync.OnceValue(func() map[string]shape.Name { return Extendees(after) }),
	}
	findings := j.rpcs()
	for _, p := range j.pairs {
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
	j.followLinks(findings)

	findings = slices.DeleteFunc(findings, func(f *Finding) bool {
		if !scope.Has(f.Package) && f.rename != nil {
			f.Package = f.oldPackage
		}
		return !scope.Has(f.Package)
	})
	return newResult(j.matching, findings)
}

func newResult(m *matching, findings []*Finding) *Result {
	r := &Result{Old: m.old, New: m.new, Findings: identify(findings), matching: m}
	r.oldReach = sync.OnceValue(func() reachIndex { return newReachIndex(around(r.Old, r.Findings, true)) })
	r.newReach = sync.OnceValue(func() reachIndex { return newReachIndex(around(r.New, r.Findings, false)) })
	for _, f := range r.Findings {
		f.Of = r
	}
	return r
}

// judge turns a matching into findings.
type judge struct {
	*matching
	oldExtendees, newExtendees func() map[string]shape.Name
	// unrelated is nil if the new side descends from the old.
	unrelated unrelated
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
