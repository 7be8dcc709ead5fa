package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// oneofFindings reports each set of fields whose exclusions changed, and
// returns the new fields that those findings cover.
func oneofFindings(p *pair, matches []fieldMatch) ([]*Finding, map[*shape.Field]bool) {
	var findings []*Finding
	covered := map[*shape.Field]bool{}
	for _, cluster := range oneofClusters(matches) {
		moved, joined, parted := findChangedMember(cluster)
		if joined == nil && parted == nil {
			continue
		}
		f := &Finding{
			Subject: moved.new.FullName(p.newMessage.Name),
			Package: p.newMessage.Package,
			Pos:     moved.new.Pos,
			Before:  spellOneofs(cluster, func(m fieldMatch) *shape.Field { return m.old }),
			After:   spellOneofs(cluster, func(m fieldMatch) *shape.Field { return m.new }),
			Site:    Site{Use: Use{p.oldMessage, p.newMessage, moved.old, moved.new}},
		}
		var aspects []aspect
		if parted != nil {
			f.Site.OldMate = parted.old
			f.Site.NewMate = parted.new
			aspects = append(aspects, oneofChange(NewToOld, "no longer shares a oneof with "+parted.new.Name))
		}
		if joined != nil {
			f.Site.OldMate = joined.old
			f.Site.NewMate = joined.new
			aspects = append(aspects, oneofChange(OldToNew, "now shares a oneof with "+joined.new.Name))
		}
		f.describe(aspects...)
		findings = append(findings, f)
		for _, m := range cluster {
			covered[m.new] = true
		}
	}
	return findings, covered
}

// returnsToOneofs is oneofFindings for the retired fields that come back, grouped as
// they last were. It leaves out the new fields that are covered already.
func returnsToOneofs(p *pair, ledger *ledger, covered map[*shape.Field]bool) []*Finding {
	matches := slices.Clone(p.fields)
	anyReturns := false
	for i, m := range matches {
		if twin := ledger.retiredTwinOf(m); twin != nil {
			matches[i].old = new(*twin)
			matches[i].old.Oneof = oneofAmong(p.oldMessage, twin)
			anyReturns = true
		}
	}
	if !anyReturns {
		return nil
	}
	findings, _ := oneofFindings(p, matches)
	findings = slices.DeleteFunc(findings, func(f *Finding) bool { return covered[f.Site.NewField] })
	for _, f := range findings {
		f.Site = Site{Use: Use{NewMessage: p.newMessage, NewField: f.Site.NewField}}
		f.Title += ", compared with the time before a removal"
		f.Advice = append(f.Advice, Advice{NoWitness: olderThanBoth})
	}
	return findings
}

// oneofAmong returns the oneof of a retired field, as the live fields of its message know it.
func oneofAmong(m *shape.Message, retired *shape.Field) int32 {
	if mate := m.Field(retired.Oneof); mate != nil {
		return oneofOf(mate)
	}
	return retired.Oneof
}

// oneofChange is for two fields that the writer may both set, and the reader has in one oneof.
func oneofChange(d Direction, title string) aspect {
	writer, reader := "an old", "a new"
	if d == NewToOld {
		writer, reader = reader, writer
	}
	inBinary := fmt.Sprintf("If %s writer sets both, %s binary reader keeps only the last.", writer, reader)
	inJSON := fmt.Sprintf("If %s writer sets both, %s JSON reader refuses the message.", writer, reader)
	return aspect{
		rule: OneofChanged, impact: Hurts(d, Risky, Risky), title: title,
		details: []Advice{
			{Harm: Hurts(d, Risky, Safe), Effect: inBinary},
			{Harm: Hurts(d, Safe, Risky), Effect: inJSON},
		},
		remedy: "Keep the grouping, or make sure that no writer sets more than one of these fields.",
	}
}

// oneofOf identifies a field's oneof; a field outside any is a group of one.
func oneofOf(f *shape.Field) int32 {
	if f.Oneof != 0 {
		return f.Oneof
	}
	return f.Number
}

// oneofClusters gathers the fields on both sides that a oneof on either connects.
func oneofClusters(matches []fieldMatch) [][]fieldMatch {
	oldGroups, newGroups := map[int32][]fieldMatch{}, map[int32][]fieldMatch{}
	isOnBothSides := func(m fieldMatch) bool { return m.old != nil && m.new != nil }
	isInOneof := func(m fieldMatch) bool { return isOnBothSides(m) && (m.old.Oneof != 0 || m.new.Oneof != 0) }
	if !slices.ContainsFunc(matches, isInOneof) {
		return nil
	}
	var members []fieldMatch
	for _, m := range matches {
		if isOnBothSides(m) {
			members = append(members, m)
			oldGroups[oneofOf(m.old)] = append(oldGroups[oneofOf(m.old)], m)
			newGroups[oneofOf(m.new)] = append(newGroups[oneofOf(m.new)], m)
		}
	}
	var clusters [][]fieldMatch
	seen := map[*shape.Field]bool{}
	for _, start := range members {
		var cluster []fieldMatch
		for queue := []fieldMatch{start}; len(queue) > 0; queue = queue[1:] {
			if m := queue[0]; !seen[m.old] {
				seen[m.old] = true
				cluster = append(cluster, m)
				queue = append(queue, oldGroups[oneofOf(m.old)]...)
				queue = append(queue, newGroups[oneofOf(m.new)]...)
				delete(oldGroups, oneofOf(m.old))
				delete(newGroups, oneofOf(m.new))
			}
		}
		if len(cluster) > 1 {
			slices.SortFunc(cluster, func(a, b fieldMatch) int { return int(a.old.Number) - int(b.old.Number) })
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// findChangedMember picks the field that most likely moved, with a field that it has
// joined and one that it has parted from, where there are such.
func findChangedMember(cluster []fieldMatch) (moved fieldMatch, joined, parted *fieldMatch) {
	oldSize, newSize := map[int32]int{}, map[int32]int{}
	together := map[numberPair]int{}
	for _, m := range cluster {
		oldSize[oneofOf(m.old)]++
		newSize[oneofOf(m.new)]++
		together[numberPair{oneofOf(m.old), oneofOf(m.new)}]++
	}
	bestKinds, bestCount := 0, 0
	for _, m := range cluster {
		stayed := together[numberPair{oneofOf(m.old), oneofOf(m.new)}]
		gained := newSize[oneofOf(m.new)] - stayed
		lost := oldSize[oneofOf(m.old)] - stayed
		// Prefer a field that both gained and lost mates, and then the one with the
		// most of them. If a cluster has both kinds of change, one field has both.
		kinds := min(gained, 1) + min(lost, 1)
		if kinds > bestKinds || kinds == bestKinds && gained+lost >= bestCount {
			moved = m
			bestKinds = kinds
			bestCount = gained + lost
		}
	}
	for i, m := range slices.Backward(cluster) {
		wasWith, isWith := oneofOf(m.old) == oneofOf(moved.old), oneofOf(m.new) == oneofOf(moved.new)
		if isWith && !wasWith {
			joined = &cluster[i]
		} else if wasWith && !isWith {
			parted = &cluster[i]
		}
	}
	return moved, joined, parted
}
