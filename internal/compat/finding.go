package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Finding is one change, at the place where it was made.
type Finding struct {
	// ID is the start of Digest, which is derived from the rule, the subject,
	// before, after and the verdicts, and not from any position.
	ID, Digest string
	Rule       Rule
	Subject    shape.Name
	Package    shape.Name
	// Before and After spell the element; one is zero if it was added or removed.
	Before, After Spelling
	Impact        Impact
	// Title completes a sentence that starts with the subject.
	Title string
	// Effect says what a peer will see, and on what condition. Remedy says what
	// to do. Both may be empty for a safe change.
	Effect, Remedy string
	Pos            shape.Pos
	Site           Site
	// Of is the comparison that found it.
	Of *Result

	// Causes has, where a verdict comes from inside a type that the subject now
	// points at, the difference in there that gives it.
	Causes [encodingCount][directionCount]*Finding

	// oldPackage differs from Package for a type that moved.
	oldPackage shape.Name
	// takesNumber is set if one of the aspects is NumberReused.
	takesNumber bool
	links       []link
	// flow is set on a finding that was cut down to one flow of data.
	flow *flowPart
	// rename is set on the finding that reports the pair's new name.
	rename *pair
}

// Site is the elements that a finding is about. Whatever does not apply, or
// does not exist on one side, is nil.
type Site struct {
	OldRPC, NewRPC *shape.RPC
	// Role says which of the rpc's messages was changed for another, if any.
	Role Role
	// Use holds the field, or just the message. For a finding about an enum it
	// is a field that carries the enum on both sides, if there is one.
	Use
	// Carriers are all the fields that carry an enum on both sides.
	Carriers []Use
	// OldMate and NewMate are a field that shares a oneof with the subject on
	// one side only.
	OldMate, NewMate   *shape.Field
	OldEnum, NewEnum   *shape.Enum
	OldValue, NewValue *shape.Value
}

// ReusesNumber reports whether the finding gives a number a second meaning: it
// takes one that was used before, or puts another name and an incompatible type
// under one.
func (f *Finding) ReusesNumber() bool {
	was, is := f.Site.OldField, f.Site.NewField
	return f.takesNumber || f.Site.OldEnum == nil && was != nil && is != nil &&
		was.Number == is.Number && was.Name != is.Name && f.Impact.On(Binary) == Breaking
}

// TakesUsedNumber reports whether the subject takes a number that was reserved,
// retired or another member's, whatever else changed about it.
func (f *Finding) TakesUsedNumber() bool { return f.takesNumber }

// Retargets reports whether the subject now points at another type. Before and
// After then do not show the whole change: the rest is inside the two types.
func (f *Finding) Retargets() bool { return len(f.links) > 0 }

// Use is a field on both sides.
type Use struct {
	OldMessage, NewMessage *shape.Message
	OldField, NewField     *shape.Field
}

// aspect is one respect in which an element changed.
type aspect struct {
	rule                  Rule
	impact                Impact
	title, effect, remedy string
	// link, if its pair is set, adds the differences between two types.
	link link
}

// link says that a finding is as bad as the differences within a pair.
type link struct {
	pair         *pair
	binary, json bool
	// remedy applies only if those differences turn out to be harmful.
	remedy string
}

// describe fills in f from all that changed about its subject, and reports
// whether anything did. The worst aspect names the rule; the first wins a tie.
func (f *Finding) describe(aspects ...aspect) bool {
	aspects = slices.DeleteFunc(aspects, func(a aspect) bool { return a.rule == "" })
	if len(aspects) == 0 {
		return false
	}
	slices.SortStableFunc(aspects, func(a, b aspect) int { return cmp.Compare(b.impact.usual(), a.impact.usual()) })
	f.Rule = aspects[0].rule
	var titles, effects, remedies []string
	for _, a := range aspects {
		f.Impact, f.takesNumber = f.Impact.and(a.impact), f.takesNumber || a.rule == NumberReused
		titles, effects, remedies = appendNew(titles, a.title), appendNew(effects, a.effect), appendNew(remedies, a.remedy)
		if a.link.pair != nil {
			f.links = append(f.links, a.link)
		}
	}
	f.Title, f.Effect, f.Remedy = strings.Join(titles, ", and "), strings.Join(effects, " "), strings.Join(remedies, " ")
	return true
}

func appendNew(list []string, text string) []string {
	if text == "" || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// SortByPosition puts findings in the order of a Result.
func SortByPosition(findings []*Finding) {
	slices.SortFunc(findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Digest, b.Digest))
	})
}
