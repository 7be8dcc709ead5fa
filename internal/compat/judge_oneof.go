package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// oneofFindings reports each set of fields whose exclusions changed, and
// returns the new fields that those findings cover.
func oneofFindings(p *pair) ([]*Finding, map[*shape.Field]bool) {
	var findings []*Finding
	covered := map[*shape.Field]bool{}
	for _, cluster := range oneofClusters(p.fields) {
		moved, joined, parted := findMove(cluster)
		if joined == nil && parted == nil {
			continue
		}
		f := &Finding{
			Subject: moved.new.FullName(p.newMessage.Name), Package: p.newMessage.Package, Pos: moved.new.Pos,
			Before: spellGroups(cluster, func(m fieldMatch) *shape.Field { return m.old }),
			After:  spellGroups(cluster, func(m fieldMatch) *shape.Field { return m.new }),
			Site:   Site{Use: Use{p.oldMessage, p.newMessage, moved.old, moved.new}},
		}
		const effect = "If %s writer sets both, %s binary reader keeps only the last and a JSON reader refuses the message."
		const remedy = "Keep the grouping, or make sure that no writer sets more than one of these fields."
		var aspects []aspect
		if parted != nil {
			f.Site.OldMate, f.Site.NewMate = parted.old, parted.new
			aspects = append(aspects, aspect{rule: OneofChanged, impact: Hurts(NewToOld, Risky, Risky), remedy: remedy,
				title: "no longer shares a oneof with " + parted.new.Name, effect: fmt.Sprintf(effect, "a new", "an old")})
		}
		if joined != nil {
			f.Site.OldMate, f.Site.NewMate = joined.old, joined.new
			aspects = append(aspects, aspect{rule: OneofChanged, impact: Hurts(OldToNew, Risky, Risky), remedy: remedy,
				title: "now shares a oneof with " + joined.new.Name, effect: fmt.Sprintf(effect, "an old", "a new")})
		}
		f.describe(aspects...)
		findings = append(findings, f)
		for _, m := range cluster {
			covered[m.new] = true
		}
	}
	return findings, covered
}

// groupOf identifies a field's oneof; a field outside any is a group of one.
func groupOf(f *shape.Field) int32 {
	if f.Oneof != 0 {
		return f.Oneof
	}
	return f.Number
}

// oneofClusters gathers the fields on both sides that a oneof on either connects.
func oneofClusters(matches []fieldMatch) [][]fieldMatch {
	oldGroups, newGroups := map[int32][]fieldMatch{}, map[int32][]fieldMatch{}
	var members []fieldMatch
	for _, m := range matches {
		if m.old != nil && m.new != nil && (m.old.Oneof != 0 || m.new.Oneof != 0) {
			members = append(members, m)
			oldGroups[groupOf(m.old)] = append(oldGroups[groupOf(m.old)], m)
			newGroups[groupOf(m.new)] = append(newGroups[groupOf(m.new)], m)
		}
	}
	var clusters [][]fieldMatch
	seen := map[*shape.Field]bool{}
	for _, start := range members {
		var cluster []fieldMatch
		for queue := []fieldMatch{start}; len(queue) > 0; queue = queue[1:] {
			if m := queue[0]; !seen[m.old] {
				seen[m.old], cluster = true, append(cluster, m)
				queue = append(append(queue, oldGroups[groupOf(m.old)]...), newGroups[groupOf(m.new)]...)
				delete(oldGroups, groupOf(m.old))
				delete(newGroups, groupOf(m.new))
			}
		}
		if len(cluster) > 1 {
			slices.SortFunc(cluster, func(a, b fieldMatch) int { return int(a.old.Number) - int(b.old.Number) })
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// findMove picks the field that most likely moved, with a field that it has
// joined and one that it has parted from, where there are such.
func findMove(cluster []fieldMatch) (moved fieldMatch, joined, parted *fieldMatch) {
	oldSize, newSize, together := map[int32]int{}, map[int32]int{}, map[[2]int32]int{}
	for _, m := range cluster {
		oldSize[groupOf(m.old)]++
		newSize[groupOf(m.new)]++
		together[[2]int32{groupOf(m.old), groupOf(m.new)}]++
	}
	bestKinds, bestCount := 0, 0
	for _, m := range cluster {
		stayed := together[[2]int32{groupOf(m.old), groupOf(m.new)}]
		gained, lost := newSize[groupOf(m.new)]-stayed, oldSize[groupOf(m.old)]-stayed
		// A cluster that both joins and parts has a field that does both.
		if kinds := min(gained, 1) + min(lost, 1); kinds > bestKinds || kinds == bestKinds && gained+lost >= bestCount {
			moved, bestKinds, bestCount = m, kinds, gained+lost
		}
	}
	for i, m := range slices.Backward(cluster) {
		wasWith, isWith := groupOf(m.old) == groupOf(moved.old), groupOf(m.new) == groupOf(moved.new)
		if isWith && !wasWith {
			joined = &cluster[i]
		} else if wasWith && !isWith {
			parted = &cluster[i]
		}
	}
	return moved, joined, parted
}

// spellGroups returns, for one, "oneof { card iban } note".
func spellGroups(cluster []fieldMatch, side func(fieldMatch) *shape.Field) Spelling {
	groups := map[int32][]string{}
	var order []int32
	for _, m := range cluster {
		f := side(m)
		if groups[groupOf(f)] == nil {
			order = append(order, groupOf(f))
		}
		groups[groupOf(f)] = append(groups[groupOf(f)], f.Name)
	}
	var words []string
	for _, id := range order {
		if names := groups[id]; len(names) == 1 {
			words = append(words, names[0])
		} else {
			words = append(append(append(words, "oneof {"), names...), "}")
		}
	}
	return Verbatim(strings.Join(words, " "))
}
