package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Group is two or more findings that one edit caused. A finding that also reports
// some other change is never a member, so nothing hides behind the group's title.
type Group struct {
	Kind GroupKind
	// Subject is the type, the service or the package that was edited.
	Subject, Package shape.Name
	// Title completes a sentence that starts with the subject.
	Title string
	// Advice covers the whole edit.
	Advice AdviceList
	// Rollout is zero unless the edit needs another order than its members do.
	Rollout Rollout
	// Members are in the order of a Result.
	Members []*Finding
}

// detectors each propose the groups of one kind of edit. An earlier one has the
// first pick of the findings. Each is linear, apart from sorting.
var detectors = []func(findings []*Finding) []*Group{
	renamedPackages,
	removedServices,
	shiftedMembers,
	wrappedTypes,
	movedFields,
}

// Groups returns the groups among some findings, which must all be about the same
// two contracts. No finding is in two groups.
func Groups(findings []*Finding) []*Group {
	const leastMembers = 2
	ungrouped := slices.Clone(findings)
	var groups []*Group
	for _, detect := range detectors {
		if len(ungrouped) < leastMembers {
			break
		}
		taken := map[*Finding]bool{}
		for _, g := range detect(ungrouped) {
			if len(g.Members) < leastMembers {
				continue
			}
			SortByPosition(g.Members)
			groups = append(groups, g)
			for _, f := range g.Members {
				taken[f] = true
			}
		}
		ungrouped = slices.DeleteFunc(ungrouped, func(f *Finding) bool { return taken[f] })
	}
	return groups
}

func (g *Group) advise(a Advice) { g.Advice = append(g.Advice, a) }

// Headline is the subject and then the title, as reports and approvals show them.
func (g *Group) Headline() string { return string(g.Subject) + " " + g.Title }

// Pos is that of the first member that the new side has. It is where the edit can be seen.
func (g *Group) Pos() shape.Pos {
	for _, f := range g.Members {
		if f.After != (Spelling{}) {
			return f.Pos
		}
	}
	return g.Members[0].Pos
}

// hasOnly reports whether all that changed about the subject falls under these rules.
func (f *Finding) hasOnly(rules ...Rule) bool {
	isOther := func(rule Rule) bool { return !slices.Contains(rules, rule) }
	return !isOther(f.Rule) && !slices.ContainsFunc(f.aspectRules, isOther)
}

// bucket is the findings that share a key.
type bucket[K comparable] struct {
	key      K
	findings []*Finding
}

// bucketsBy sorts findings into buckets, in the order of each bucket's first
// finding. It leaves out those for which keyOf reports false.
func bucketsBy[K comparable](findings []*Finding, keyOf func(*Finding) (K, bool)) []*bucket[K] {
	var buckets []*bucket[K]
	byKey := map[K]*bucket[K]{}
	for _, f := range findings {
		key, ok := keyOf(f)
		if !ok {
			continue
		}
		if byKey[key] == nil {
			byKey[key] = &bucket[K]{key: key}
			buckets = append(buckets, byKey[key])
		}
		byKey[key].findings = append(byKey[key].findings, f)
	}
	return buckets
}

// mostNamed is how many members a group's title or remedy names one by one.
const mostNamed = 6

// briefList returns, for example, "a, b and c", or "a, b, c, d, e and 7 more".
func briefList(items []string) string {
	if len(items) > mostNamed {
		kept := mostNamed - 1
		return fmt.Sprintf("%s and %d more", strings.Join(items[:kept], ", "), len(items)-kept)
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
