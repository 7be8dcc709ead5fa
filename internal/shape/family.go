package shape

import (
	"cmp"
	"slices"
)

// Family names a kind of facts beyond rpcs, messages and enums. Only the code
// that reads a family from sources and the rules that judge it know what its
// facts mean. Everything between the two carries them as they are.
type Family string

// Fact is one line of a family.
type Fact struct {
	// Subject is the full name of the element that the fact is about.
	Subject Name
	// Text is canonical: equal facts have equal texts.
	Text string

	Pos Pos
}

// Facts is one family in one contract, by package. A package that records the
// family has an entry, even with no facts. Of any other package, the contract
// does not say whether it has such facts.
type Facts map[Name][]Fact

// Records reports whether the facts of a package are known.
func (f Facts) Records(pkg Name) bool {
	_, recorded := f[pkg]
	return recorded
}

// Families holds each family that a contract records.
type Families map[Family]Facts

// Record notes that a package records a family, and adds facts to it.
func (fs Families) Record(family Family, pkg Name, facts ...Fact) {
	if fs[family] == nil {
		fs[family] = Facts{}
	}
	fs[family][pkg] = append(fs[family][pkg], facts...)
}

// Sort puts the facts of each package in their fixed order, and drops repeats.
func (fs Families) Sort() {
	compare := func(a, b Fact) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Text, b.Text))
	}
	for _, byPackage := range fs {
		for pkg, facts := range byPackage {
			slices.SortStableFunc(facts, compare)
			byPackage[pkg] = slices.CompactFunc(facts, func(a, b Fact) bool { return compare(a, b) == 0 })
		}
	}
}
