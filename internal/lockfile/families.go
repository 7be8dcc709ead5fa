package lockfile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file reads and writes families of facts, without knowing any family:
//
//	records FAMILY
//	fact FAMILY SUBJECT "TEXT"

// rootSubject spells the empty name. It is the subject of a fact about the
// package of files that declare none.
const rootSubject = "."

func (l *line) family() shape.Family {
	word := l.word()
	if !isHyphenatedName(word) {
		l.expected("a family's name", word)
	}
	return shape.Family(word)
}

func (s *section) addRecords(l *line) {
	s.families.Record(l.family(), s.pkg)
}

func (s *section) addFamilyFact(l *line) {
	family := l.family()
	if !s.families[family].Records(s.pkg) {
		l.fail(`no line above says "records %.60s"`, family)
	}
	fact := shape.Fact{Pos: l.pos}
	if !l.take(rootSubject) {
		fact.Subject = l.ref()
	}
	fact.Text = l.quoted()
	s.families.Record(family, s.pkg, fact)
}

// familyLines is what a contract's families add to the frozen text.
type familyLines struct {
	// recorded has the families of each package, in order.
	recorded map[shape.Name][]shape.Family
	// unwritten has the facts that have yet to be written, in order.
	unwritten map[anchor][]familyFact
}

// anchor is the element that a fact is written next to. Keeping a fact with its
// element lets branches that change different elements merge.
type anchor struct{ pkg, name shape.Name }

type familyFact struct {
	shape.Fact
	family shape.Family
}

// planFamilies leaves out the packages that have nothing else to freeze: such
// a package has no file, and so records nothing.
func planFamilies(c *shape.Contract) familyLines {
	if len(c.Families) == 0 {
		return familyLines{}
	}
	lines := familyLines{recorded: map[shape.Name][]shape.Family{}, unwritten: map[anchor][]familyFact{}}
	packages := c.Packages()
	for _, family := range slices.Sorted(maps.Keys(c.Families)) {
		for pkg, facts := range c.Families[family] {
			if !packages[pkg] {
				continue
			}
			lines.recorded[pkg] = append(lines.recorded[pkg], family)
			for _, fact := range facts {
				at := anchorOf(c, pkg, fact.Subject)
				lines.unwritten[at] = append(lines.unwritten[at], familyFact{fact, family})
			}
		}
	}
	for _, facts := range lines.unwritten {
		slices.SortFunc(facts, compareFamilyFacts)
	}
	return lines
}

func compareFamilyFacts(a, b familyFact) int {
	return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.family, b.family), cmp.Compare(a.Text, b.Text))
}

// anchorOf returns the innermost rpc, message or enum of a package that is the
// subject or holds it. If there is none, the subject is its own anchor.
func anchorOf(c *shape.Contract, pkg, subject shape.Name) anchor {
	for name := subject; name != ""; name = name.Parent() {
		if declares(c, pkg, name) {
			return anchor{pkg, name}
		}
	}
	return anchor{pkg, subject}
}

func declares(c *shape.Contract, pkg, name shape.Name) bool {
	if r := c.RPCs[name]; r != nil {
		return r.Package() == pkg
	}
	if m := c.Messages[name]; m != nil {
		return m.Origin != shape.External && m.Package == pkg
	}
	e := c.Enums[name]
	return e != nil && e.Package == pkg
}

// factsAt writes the facts that are anchored at a name in w's package, unless
// they have been written already.
func (f *formatter) factsAt(w *writer, name shape.Name) {
	at := anchor{w.pkg, name}
	for _, fact := range f.families.unwritten[at] {
		w.familyFact(fact)
	}
	delete(f.families.unwritten, at)
}

// remainingFacts writes a block for each subject that has no lines of its own,
// for example the package itself.
func (f *formatter) remainingFacts() {
	byName := func(a, b anchor) int { return cmp.Compare(a.name, b.name) }
	for _, at := range slices.SortedFunc(maps.Keys(f.families.unwritten), byName) {
		f.factsAt(f.writerFor(at.pkg, cmp.Or(at.name, rootSubject)), at.name)
	}
}

func (w *writer) familyFact(fact familyFact) {
	subject := rootSubject
	if fact.Subject != "" {
		subject = w.ref(fact.Subject)
	}
	w.locate(fact.Pos, false)
	w.line("fact", string(fact.family), subject, strconv.Quote(fact.Text))
}
