package compat

import "github.com/wirefreeze/wirefreeze/internal/shape"

// Gap is a way for an rpc to go unserved.
type Gap uint8

const (
	// CandidateLacksIt is an old client's rpc that a new server lacks.
	CandidateLacksIt Gap = iota
	// ServerLacksIt is a new client's rpc that an old server of its service lacks.
	ServerLacksIt
	// NobodyServesIt is a new client's rpc whose service no server has.
	NobodyServesIt
)

// Unserved returns the finding for an rpc that a client calls in vain. It
// points into the candidate, the new side.
func Unserved(rpc *shape.RPC, gap Gap, candidate *shape.Contract) *Finding {
	f := &Finding{Subject: rpc.Name, Package: rpc.Package(), After: rpc.String(), Pos: rpc.Pos, Site: Site{NewRPC: rpc}}
	a := aspect{
		rule: RPCUnserved, impact: hurts(NewToOld, Breaking, Breaking), title: "is not served by every live server of its service",
		effect: "Calls to it fail.", remedy: "Deploy servers that have it first. If this client does not call it, say what it calls with --uses.",
	}
	switch gap {
	case CandidateLacksIt:
		f.Before, f.After, f.Pos, f.Site = f.After, "", candidate.Services[rpc.Service()], Site{OldRPC: rpc}
		a.impact, a.title, a.remedy = hurts(OldToNew, Breaking, Breaking), "is still called, and this server does not serve it", "Keep serving it until no live client calls it."
	case NobodyServesIt:
		a.title = "is served by nobody"
	case ServerLacksIt:
	}
	f.describe(a)
	return newResult(&matching{old: candidate, new: candidate}, []*Finding{f}).Findings[0]
}

// Bare returns c without what only guards the future: reservations and memory.
// A peer that runs c is none the worse if another uses a number that c retired.
func Bare(c *shape.Contract) *shape.Contract {
	bare := shape.NewContract()
	bare.RPCs, bare.Services = c.RPCs, c.Services
	for name, m := range c.Messages {
		bare.Messages[name] = new(*m)
		bare.Messages[name].Reserved = shape.Reserved{}
	}
	for name, e := range c.Enums {
		bare.Enums[name] = new(*e)
		bare.Enums[name].Reserved = shape.Reserved{}
	}
	return bare
}
