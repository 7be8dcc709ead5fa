package web

import (
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// fact is a line of some family. The pages show it without knowing what it means.
type fact struct {
	shape.Fact
	family shape.Family
}

// placedFacts has every fact of a contract under the entry that shows it.
type placedFacts struct {
	// ofDefinition has the facts about a service or a type, or about something in it.
	ofDefinition map[shape.Name][]fact
	// ofPackage has all others, by the package that records them.
	ofPackage map[shape.Name][]fact
}

// placeFacts keeps facts in order of family, and within it as the contract has them.
func placeFacts(c *shape.Contract, services map[shape.Name][]*shape.RPC) placedFacts {
	isDefined := func(name shape.Name) bool {
		return isLiveType(c, name) || c.Retired[name] != nil || services[name] != nil
	}
	placed := placedFacts{ofDefinition: map[shape.Name][]fact{}, ofPackage: map[shape.Name][]fact{}}
	for _, family := range slices.Sorted(maps.Keys(c.Families)) {
		byPackage := c.Families[family]
		for _, pkg := range slices.Sorted(maps.Keys(byPackage)) {
			for _, f := range byPackage[pkg] {
				owner := f.Subject
				if !isDefined(owner) {
					owner = owner.Parent()
				}
				if isDefined(owner) {
					placed.ofDefinition[owner] = append(placed.ofDefinition[owner], fact{f, family})
				} else {
					placed.ofPackage[pkg] = append(placed.ofPackage[pkg], fact{f, family})
				}
			}
		}
	}
	return placed
}

func (s search) matchesFact(f fact) bool {
	return s.matches(string(f.Subject)) || s.matches(string(f.family)) || s.matches(f.Text)
}

// factView is a fact, ready to show.
type factView struct {
	Family, Text string
	// Subject is empty if it is the entry itself.
	Subject string
}

// withFacts adds a row for each of an entry's facts. One about a member follows
// that member's row, and the others come first.
func withFacts(e *entry, members []row) []row {
	if len(e.facts) == 0 {
		return members
	}
	// A live member and a retired one can share a name. The facts are about the live one.
	rowOf := map[shape.Name]int{}
	for i, member := range members {
		name := e.name.Append(member.Name)
		if _, taken := rowOf[name]; !taken || !member.Retired {
			rowOf[name] = i
		}
	}
	var rows []row
	following := make([][]row, len(members))
	for _, f := range e.facts {
		if i, isMember := rowOf[f.Subject]; isMember {
			following[i] = append(following[i], factRow(f, e.name))
		} else {
			rows = append(rows, factRow(f, e.name))
		}
	}
	for i, member := range members {
		rows = append(rows, member)
		rows = append(rows, following[i]...)
	}
	return rows
}

func factRow(f fact, owner shape.Name) row {
	view := &factView{Family: html.Clip(40, string(f.family)), Text: html.Clip(factLength, f.Text)}
	if f.Subject != owner {
		local, _ := f.Subject.Within(owner)
		view.Subject = html.Clip(nameLength, local)
	}
	return row{Fact: view}
}
