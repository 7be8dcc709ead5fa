package compat

// Order says which side to deploy first.
type Order uint8

// The zero Order is that of a safe change, which needs none.
const (
	// AnyOrder is for harm that comes later, or to a third party.
	AnyOrder Order = iota + 1
	ServersFirst
	ClientsFirst
	// ReadersFirst and WritersFirst are for data that no rpc carries.
	ReadersFirst
	WritersFirst
	NoSafeOrder
)

// Rollout is how to deploy a change.
type Rollout struct {
	Order Order
	// Condition is a sentence that says what must also hold.
	Condition string
}

// Rollout returns the order in which no peer meets a direction that fails.
//
// While servers are new and clients old, requests go from old to new and
// responses from new to old. With clients first it is the reverse.
func (f *Finding) Rollout(reach Reach, encodings Encodings) Rollout {
	impact := f.Impact
	if f.flow != nil {
		impact = f.flow.whole // The other order would use the directions that this flow does not.
	}
	forward, backward := impact.Toward(OldToNew, encodings), impact.Toward(NewToOld, encodings)
	switch {
	case f.Impact.Worst(encodings) == Safe:
		return Rollout{}
	case forward == Safe && backward == Safe && f.Rule == FieldRemoved:
		return Rollout{AnyOrder, "New readers skip it and old readers find it unset, so no peer may still depend on it."}
	case f.Rule == TypeRenamed:
		return Rollout{NoSafeOrder, "Old and new peers agree only where nothing looks it up by name."}
	case forward == Safe && backward == Safe:
		return Rollout{AnyOrder, "These two versions understand each other; the danger is to peers or data from another time or repository."}
	case forward != Safe && backward != Safe:
		return Rollout{NoSafeOrder, bothWays(forward, backward)}
	}

	inRequests, inResponses := len(reach.Requests) > 0, len(reach.Responses) > 0
	var r Rollout
	switch readersFirst := backward != Safe; {
	case inRequests && inResponses && f.Rule == FieldPresenceChanged:
		return Rollout{NoSafeOrder, "It travels both ways. Readers must treat not set as zero until every peer is updated."}
	case inRequests && inResponses && readersFirst:
		return Rollout{NoSafeOrder, "It travels both ways. New writers must keep to what old readers accept until every peer is updated."}
	case inRequests && inResponses:
		return Rollout{NoSafeOrder, "It travels both ways. Old writers must keep to what new readers accept before any peer is updated."}
	case f.Rule == RPCRemoved, f.Rule == RPCUnserved && forward != Safe:
		return Rollout{ClientsFirst, "Safe once no client calls it."}
	case inRequests && readersFirst, inResponses && !readersFirst:
		r = Rollout{ServersFirst, "Safe once all servers are updated."}
	case inRequests, inResponses:
		r = Rollout{ClientsFirst, "Safe once all clients are updated."}
	case readersFirst:
		return Rollout{ReadersFirst, "Safe once all readers are updated."}
	default:
		return Rollout{WritersFirst, "Safe once all writers are updated, and no data that old ones wrote is left in a queue or a store."}
	}
	if len(reach.Roots) > 0 && backward != Safe {
		r.Condition += " It also travels outside rpcs: there, update readers before writers."
	} else if len(reach.Roots) > 0 {
		r.Condition += " It also travels outside rpcs: there, update writers before readers, and let old data drain."
	}
	return r
}

func bothWays(forward, backward Verdict) string {
	if forward == Risky && backward == Risky {
		return "Old and new peers agree only while they keep to what both handle."
	}
	return "Old and new peers disagree whichever goes first."
}
