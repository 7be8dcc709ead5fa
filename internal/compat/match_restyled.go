package compat

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// leftover is a member whose exact name the other side lacks.
type leftover struct {
	name   string
	number int32
	// typeText is the declared type of a field, and is empty for an enum value.
	typeText string
	// partner is the member that it is on the other side, once that is found.
	partner *leftover
}

// restyling is the leftovers of a pair of types, to be matched by names that
// differ only in style.
type restyling struct {
	olds, news []*leftover
	// prefixWords make up the prefixes that a name is free to gain or lose.
	prefixWords []string
	// contextWords are those that a name may repeat from around it, at any position.
	contextWords []string
}

// match sets the partners.
func (r restyling) match() {
	always := func(_, _ *leftover) bool { return true }
	stems := stemsWithout(r.prefixWords)
	r.matchByKeys(stems, stems, always)

	// Names that differ in more than a prefix may well be a removal and an addition.
	// They are taken for one member only where that would give a number a new meaning,
	// or where a field keeps its type.
	oldNames, newNames := unmatchedByNumber(r.olds), unmatchedByNumber(r.news)
	staysAsOld := func(was *leftover) bool {
		occupant := newNames[was.number]
		return extends(occupant, was.name) && intersects(wordsOf(occupant), oldMarks)
	}
	displaces := func(was, is *leftover) bool {
		return !staysAsOld(was) && (newNames[was.number] != "" || oldNames[is.number] != "")
	}
	core := func(name string) []string { return []string{coreOf(name, r.contextWords)} }
	r.matchByKeys(core, core, func(was, is *leftover) bool {
		// A field that keeps its type has no reason for a new number.
		keepsType := was.typeText != "" && was.typeText == is.typeText
		return displaces(was, is) || keepsType && !staysAsOld(was)
	})

	// The weakest likeness also gives way to any longer name under the same number.
	r.matchByKeys(r.ownWordsAmong(r.olds), r.ownWordsAmong(r.news), func(was, is *leftover) bool {
		return displaces(was, is) && !extends(newNames[was.number], was.name)
	})
}

// keyMaker lists the keys under which a name may match another.
type keyMaker func(name string) []string

// ownWordsAmong keys a name by the words that tell it from the other members of its
// side. So user_id, beside account_id, has the key of user.
func (r restyling) ownWordsAmong(members []*leftover) keyMaker {
	uses := map[string]int{}
	for _, m := range members {
		for _, word := range wordsOf(m.name) {
			uses[word]++
		}
	}
	ignored := slices.Concat(fillerWords, r.contextWords)
	return func(name string) []string {
		key := ""
		for _, word := range withoutWords(wordsOf(name), ignored) {
			if uses[word] == 1 {
				key += singular(word)
			}
		}
		if key == "" {
			return nil
		}
		return []string{key}
	}
}

func unmatchedByNumber(members []*leftover) map[int32]string {
	names := map[int32]string{}
	for _, m := range unmatched(members) {
		names[m.number] = m.name
	}
	return names
}

// matchByKeys pairs members that have a key in common. Longer keys come first, so
// that in ReadWriteMode the value READ_WRITE is not taken for WRITE.
func (r restyling) matchByKeys(oldKeys, newKeys keyMaker, mayMove func(was, is *leftover) bool) {
	olds, news := groupByKeys(r.olds, oldKeys), groupByKeys(r.news, newKeys)
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	for _, key := range slices.SortedFunc(maps.Keys(olds), longestFirst) {
		byNumber := map[int32]*leftover{}
		for _, is := range unmatched(news[key]) {
			byNumber[is.number] = is
		}
		for _, was := range unmatched(olds[key]) {
			if is := byNumber[was.number]; is != nil {
				was.join(is)
			}
		}
		movedFrom, movedTo := unmatched(olds[key]), unmatched(news[key])
		for i := range min(len(movedFrom), len(movedTo)) {
			if mayMove(movedFrom[i], movedTo[i]) {
				movedFrom[i].join(movedTo[i])
			}
		}
	}
}

func (l *leftover) join(other *leftover) {
	l.partner = other
	other.partner = l
}

func unmatched(members []*leftover) []*leftover {
	return slices.DeleteFunc(slices.Clone(members), func(m *leftover) bool { return m.partner != nil })
}

func groupByKeys(members []*leftover, keysOf keyMaker) map[string][]*leftover {
	groups := map[string][]*leftover{}
	for _, m := range unmatched(members) {
		for _, key := range keysOf(m.name) {
			groups[key] = append(groups[key], m)
		}
	}
	return groups
}

// stemsWithout returns a function that lists a folded name, and what is left of it
// without each prefix that is made of the given words. A prefix may split or join
// those words in its own way, as OAUTH2_ and O_AUTH2_ do with OAuth2.
func stemsWithout(prefixWords []string) keyMaker {
	const longestPrefix = 16 // In words. It keeps the work linear.
	var singulars []string
	for _, word := range prefixWords {
		singulars = append(singulars, singular(word))
	}
	// The words have only letters and digits, so the pattern is valid.
	madeOfWords := regexp.MustCompile("^(" + strings.Join(slices.Concat(prefixWords, singulars), "|") + ")*$")
	return func(name string) []string {
		stems := []string{foldName(name)}
		words := wordsOf(name)
		for cut := 1; cut < min(len(words), longestPrefix); cut++ {
			if madeOfWords.MatchString(strings.Join(words[:cut], "")) {
				stems = append(stems, joinWords(words[cut:]))
			}
		}
		return stems
	}
}

// coreOf returns a folded name without the words of its context, unless it has no others.
func coreOf(name string, contextWords []string) string {
	return cmp.Or(joinWords(withoutWords(wordsOf(name), contextWords)), foldName(name))
}
