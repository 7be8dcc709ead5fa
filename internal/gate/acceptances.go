package gate

import (
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// acceptedSince returns the acceptances of now that base does not have. One
// that was already there is history, and excuses nothing.
func acceptedSince(base, now []shape.Acceptance) []shape.Acceptance {
	// Rewording an old acceptance does not make it new.
	withoutReason := func(a shape.Acceptance) shape.Acceptance {
		a.Reason = ""
		return a
	}
	earlier := map[shape.Acceptance]int{}
	for _, a := range base {
		earlier[withoutReason(a)]++
	}
	var added []shape.Acceptance
	for _, a := range now {
		if key := withoutReason(a); earlier[key] > 0 {
			earlier[key]--
		} else {
			added = append(added, a)
		}
	}
	return added
}

// acceptanceIndex finds the acceptances for a finding that spans several freezes.
type acceptanceIndex map[memberState][]shape.Acceptance

// memberState is how an element of some owner was spelled before a change.
type memberState struct {
	owner    shape.Name
	spelling string
}

func newAcceptanceIndex(accepted []shape.Acceptance) acceptanceIndex {
	index := acceptanceIndex{}
	for _, a := range accepted {
		key := memberState{a.Subject.Parent(), a.Before}
		index[key] = append(index[key], a)
	}
	return index
}

// Reason returns why a finding was accepted, if a chain of acceptances leads from
// exactly its old spelling to exactly its new one.
func (index acceptanceIndex) Reason(r Ruling) (string, bool) {
	f := r.Finding
	goal := endState(f.Rule, f.After.Stable)
	reasonsTo := map[string][]string{f.Before.Stable: nil}
	for pending := []string{f.Before.Stable}; len(pending) > 0; pending = pending[1:] {
		from := pending[0]
		for _, a := range index.stepsFrom(f, from) {
			reasons := slices.Clip(reasonsTo[from])
			if a.Reason != "" && !slices.Contains(reasons, a.Reason) {
				reasons = append(reasons, a.Reason)
			}
			to := endState(compat.Rule(a.Rule), a.After)
			if to == goal {
				return strings.Join(reasons, "; "), true
			}
			if _, seen := reasonsTo[to]; !seen {
				reasonsTo[to] = reasons
				pending = append(pending, to)
			}
		}
	}
	return "", false
}

// stepsFrom returns the accepted changes to a finding's subject that start from a spelling.
func (index acceptanceIndex) stepsFrom(f *compat.Finding, spelling string) []shape.Acceptance {
	var steps []shape.Acceptance
	for _, owner := range ownersOf(f) {
		for _, a := range index[memberState{owner, spelling}] {
			if isAbout(a, f) {
				steps = append(steps, a)
			}
		}
	}
	return steps
}

// ownersOf includes the old name of a member's type, which may have been renamed since.
func ownersOf(f *compat.Finding) []shape.Name {
	owners := []shape.Name{f.Subject.Parent()}
	switch {
	case !isMember(f):
	case f.Site.OldEnum != nil:
		owners = append(owners, f.Site.OldEnum.Name)
	case f.Site.OldMessage != nil:
		owners = append(owners, f.Site.OldMessage.Name)
	}
	return owners
}

// isMember reports whether a finding is about a field or an enum value.
func isMember(f *compat.Finding) bool {
	return f.Site.OldValue != nil || f.Site.NewValue != nil || f.Site.Field() != nil
}

func isAbout(a shape.Acceptance, f *compat.Finding) bool {
	switch {
	case f.Retargets():
		return a.ID == f.ID // Only the ID covers what differs inside the types.
	case a.Subject == f.Subject:
		return true
	}
	// A member's spelling has its name and number, so it can be followed through a
	// rename. One that was added has no earlier spelling, and goes by its name.
	return isMember(f) && (a.Before != "" || a.Subject.Short() == f.Subject.Short())
}

// endState leaves out what is reserved in a removed member's place.
func endState(rule compat.Rule, after string) string {
	if rule == compat.FieldRemoved || rule == compat.ValueRemoved {
		return ""
	}
	return after
}
