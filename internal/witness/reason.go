package witness

import (
	"github.com/wirefreeze/wirefreeze/internal/compat"
)

// Unexplained is the reason when a finding claims harm to data and the search
// found none. The tests treat it as a fault, in the rule or in the search.
const Unexplained = "None of the messages that were tried shows it."

// reason explains a finding for which the search found nothing and met no obstacle.
func reason(f *compat.Finding, encodings compat.Encodings) string {
	if why := f.Advice.NoWitness(encodings); why != "" {
		return why
	}
	for _, e := range encodings {
		for d, cause := range f.Causes[e] {
			if cause == nil || f.Impact[e][d] != f.Impact.Worst(encodings) {
				continue
			}
			deepest, tooDeep := deepestCause(f, e, compat.Direction(d))
			if tooDeep {
				return "The difference lies too many messages deep to show."
			}
			if why := ownReason(deepest, compat.Encodings{e}); why != Unexplained || !betweenNamedTypes(f) {
				return why
			}
		}
	}
	return ownReason(f, encodings)
}

func deepestCause(f *compat.Finding, e compat.Encoding, d compat.Direction) (deepest *compat.Finding, tooDeep bool) {
	for range maxDepth {
		if f.Causes[e][d] == nil {
			return f, false
		}
		f = f.Causes[e][d]
	}
	return f, true
}

func ownReason(f *compat.Finding, encodings compat.Encodings) string {
	onlyLatent := f.Impact.Toward(compat.OldToNew, encodings) == compat.Safe &&
		f.Impact.Toward(compat.NewToOld, encodings) == compat.Safe
	switch site := f.Site; {
	case f.Rule == compat.TypeTurnedExternal:
		return nameAlone
	case f.Rule == compat.MessageSetChanged:
		return messageSet
	case f.Rule == compat.TypeRemoved:
		return "The new side has no such message to decode with."
	case f.Rule == compat.TypeRenamed:
		return "The message's bytes do not change. Its name travels beside them, in an Any, a header or a registry."
	case f.Rule == compat.MemoryDropped:
		return "No bytes go wrong yet. The harm comes when the number or name is given another meaning."
	case f.Rule == compat.RPCPathReused:
		return "The caller that is hurt is older than both versions."
	case onlyLatent && f.Rule == compat.ValueRenamed:
		return "No generated writer emits an alias, so only other JSON can hold it."
	case onlyLatent:
		return "No bytes go wrong between these two versions. " +
			"The harm comes when the number or name is given another meaning."
	case f.Rule == compat.NumberReused || f.Rule == compat.NameReused:
		return "No field or value in the old version can be mistaken for this one. " +
			"The harm is to data from when it had its earlier meaning."
	case (site.OldEnum != nil || site.NewEnum != nil) && site.OldField == nil:
		return "No field carries this enum on both sides."
	case betweenNamedTypes(f):
		return "The bytes survive. What changes is their meaning, which no decoder can show."
	}
	return Unexplained
}

// betweenNamedTypes reports whether a field or rpc was pointed from one message
// or enum at another.
func betweenNamedTypes(f *compat.Finding) bool {
	if f.Site.Payload != compat.NoPayload {
		return true
	}
	if f.Site.OldField == nil || f.Site.NewField == nil {
		return false
	}
	was, is := f.Site.OldField.Type, f.Site.NewField.Type
	return was.Kind == is.Kind && was.Name != is.Name
}
