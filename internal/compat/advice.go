package compat

import (
	"slices"
	"strings"
)

// Advice is what to tell a reader about one kind of harm. Any text may be empty.
type Advice struct {
	// Harm is what the advice is about. A reader who checks none of the encodings
	// that it hurts is not told. Advice without it goes with any harm.
	Harm Impact
	// Effect says what a peer will see, and on what condition. Remedy says what to do.
	Effect, Remedy string
	// NoWitness says why no exchange between the two sides can show the harm.
	NoWitness string
}

// The harms of advice that is about one kind of encoding, whatever the verdict.
var (
	aboutBinary = hurtsBothWays(Risky, Safe)
	aboutJSON   = hurtsBothWays(Safe, Risky)
)

// AdviceList is all that there is to say about a finding or a group.
type AdviceList []Advice

// Effect says what a peer that uses the encodings will see.
func (l AdviceList) Effect(encodings Encodings) string {
	return l.tell(encodings, func(a Advice) string { return a.Effect })
}

// Remedy says what to do for the sake of the encodings.
func (l AdviceList) Remedy(encodings Encodings) string {
	return l.tell(encodings, func(a Advice) string { return a.Remedy })
}

// NoWitness returns the reason, if a rule gives one, why no bytes can show the harm.
func (l AdviceList) NoWitness(encodings Encodings) string {
	for _, a := range l {
		if a.NoWitness != "" && a.concerns(encodings) {
			return a.NoWitness
		}
	}
	return ""
}

// tell joins one part of all the advice that concerns the encodings, without repeats.
func (l AdviceList) tell(encodings Encodings, part func(Advice) string) string {
	var texts []string
	for _, a := range l {
		if a.concerns(encodings) {
			texts = appendNew(texts, part(a))
		}
	}
	return joinSentences(texts...)
}

func (a Advice) concerns(encodings Encodings) bool {
	return a.Harm == Impact{} || a.Harm.Worst(encodings) != Safe
}

func appendNew(list []string, text string) []string {
	if text == "" || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// joinSentences leaves out those that are empty. A sentence that ends in code has no
// full stop, so that it can be copied. It gets one if another follows.
func joinSentences(sentences ...string) string {
	var text strings.Builder
	for _, sentence := range sentences {
		switch {
		case sentence == "" || text.Len() == 0:
		case strings.HasSuffix(text.String(), "`"):
			text.WriteString(". ")
		default:
			text.WriteString(" ")
		}
		text.WriteString(sentence)
	}
	return text.String()
}

// replaceRemedy is for a finding whose subject must not be edited.
func (f *Finding) replaceRemedy(remedy string) {
	for i := range f.Advice {
		f.Advice[i].Remedy = ""
	}
	f.Advice = append(f.Advice, Advice{Remedy: remedy})
}
