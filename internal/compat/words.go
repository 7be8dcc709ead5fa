package compat

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file reads names as people do: as words, whatever the style.

// foldName takes out what is only style: case and underscores.
func foldName(name string) string { return joinWords(strings.Split(strings.ToUpper(name), "_")) }

// joinWords keeps digits apart, since V1_1 is not V11.
func joinWords(words []string) string {
	var joined []byte
	for _, word := range words {
		if len(joined) > 0 && word != "" && isDigit(joined[len(joined)-1]) && isDigit(word[0]) {
			joined = append(joined, '_')
		}
		joined = append(joined, word...)
	}
	return string(joined)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// wordsOf splits a name in any style into words in upper case. Both HTTPMethod and
// http_method give HTTP and METHOD.
func wordsOf(name string) []string {
	var words []string
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, part := range strings.FieldsFunc(name, isSeparator) {
		start := 0
		for i := 1; i < len(part); i++ {
			if startsWord(part, i) {
				words = append(words, strings.ToUpper(part[start:i]))
				start = i
			}
		}
		words = append(words, strings.ToUpper(part[start:]))
	}
	return words
}

// firstWord returns the name itself if it has no word, as "_" has none.
func firstWord(name string) string { return append(wordsOf(name), name)[0] }

// startsWord reports whether a capital follows a small letter, or comes before one.
func startsWord(name string, i int) bool {
	isSmall := func(i int) bool { return i < len(name) && unicode.IsLower(rune(name[i])) }
	return unicode.IsUpper(rune(name[i])) && (isSmall(i-1) || isSmall(i+1))
}

// fillerWords say what sort of thing a name stands for, and not which.
var fillerWords = strings.Fields(`
	AT BY FOR HAS ID IN IS OF ON TO
	ACTION CMD COMMAND DATA EVENT FIELD INFO KIND MESSAGE MSG OP PARAMS
	REPLY REQ REQUEST RES RESP RESPONSE TYPE VALUE`)

// placeholderWords all name the value of an enum that stands for no value.
var placeholderWords = strings.Fields("DEFAULT INVALID NONE UNDEFINED UNKNOWN UNSET UNSPECIFIED")

// isPlaceholder reports whether a value is its enum's zero, and stands for no value.
func isPlaceholder(e *shape.Enum, v *shape.Value) bool {
	return v.Number == 0 && intersects(withoutWords(wordsOf(v.Name), wordsOf(e.Name.Short())), placeholderWords)
}

func intersects(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

func withoutWords(words, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(unwanted, word) })
}

// areUnrelated reports whether two names have no word in common, other than fillers
// and the words of their context. A name that has only such words is taken whole.
func areUnrelated(a, b string, context []string) bool {
	if foldName(a) == foldName(b) {
		return false
	}
	ignored := slices.Concat(fillerWords, context)
	ours, theirs := withoutWords(wordsOf(a), ignored), withoutWords(wordsOf(b), ignored)
	if len(ours) == 0 || len(theirs) == 0 {
		ours = wordsOf(a)
		theirs = wordsOf(b)
	}
	for _, word := range ours {
		if slices.ContainsFunc(theirs, func(other string) bool { return isSameWord(word, other) }) {
			return false
		}
	}
	return true
}

// singular undoes the usual plurals. It is for comparing, and need not give a real word.
func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "IES"); found {
		return stem + "Y"
	}
	return strings.TrimSuffix(word, "S")
}

// isSameWord also takes a word for its plural, its abbreviation and its misspelling.
func isSameWord(a, b string) bool {
	const shortestAbbreviation, shortestTypo = 3, 5
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case singular(a) == singular(b):
		return true
	case len(a) < shortestAbbreviation || a[0] != b[0]:
		return false
	}
	isAbbreviation := strings.HasPrefix(b, a) || !strings.ContainsAny(a[1:], "AEIOU") && isSubsequence(a, b)
	isTypo := len(a)+1 == len(b) && isSubsequence(a, b) || sortedLetters(a) == sortedLetters(b)
	return isAbbreviation || isTypo && len(a) >= shortestTypo
}

// isSubsequence reports whether a word's letters are in another, in order, as CFG in CONFIG.
func isSubsequence(word, other string) bool {
	for i := 0; i < len(other) && word != ""; i++ {
		if other[i] == word[0] {
			word = word[1:]
		}
	}
	return word == ""
}

func sortedLetters(word string) string { return string(slices.Sorted(slices.Values([]byte(word)))) }

// extends reports whether a name has every word of another, and more.
func extends(name, other string) bool {
	words, otherWords := wordsOf(name), wordsOf(other)
	return len(words) > len(otherWords) && len(withoutWords(otherWords, words)) == 0
}

// commonWords returns the words that every one of two or more names has.
func commonWords(names []string) []string {
	if len(names) < 2 {
		return nil
	}
	common := wordsOf(names[0])
	for _, name := range names[1:] {
		common = withoutWords(common, withoutWords(common, wordsOf(name)))
	}
	return common
}

// commonNames are folded. So many messages have them that they prove nothing.
var commonNames = strings.Fields(`
	CODE COUNT CREATEDAT CREATETIME DATA DESCRIPTION DISPLAYNAME ETAG ID KEY KIND LABEL LABELS MESSAGE
	METADATA NAME SIZE STATE STATUS TAGS TEXT TITLE TYPE UPDATEDAT UPDATETIME URI URL VALUE VERSION`)

func isCommonName(name string) bool { return slices.Contains(commonNames, foldName(name)) }
