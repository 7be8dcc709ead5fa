package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// For an rpc, a fault in the call itself is booked on the request: OldToNew is
// then an old client calling a new server.

func (j *judge) rpcs() []*Finding {
	var findings []*Finding
	for _, name := range j.rpcNames {
		was, is := j.old.RPCs[name], j.new.RPCs[name]
		site := Finding{Subject: name, Package: name.Parent().Parent(), Site: Site{OldRPC: was, NewRPC: is}}
		if was != nil {
			site.Before, site.Pos = SpellRPC(was), was.Pos
			if service, ok := j.new.Services[was.Service()]; ok {
				site.Pos = service
			}
		}
		if is != nil {
			site.After, site.Pos = SpellRPC(is), is.Pos
		}
		add := func(f Finding, aspects ...aspect) {
			if f.describe(aspects...) {
				findings = append(findings, &f)
			}
		}
		switch {
		case is == nil:
			add(site, aspect{
				rule: RPCRemoved, impact: Hurts(OldToNew, Breaking, Breaking), title: "was removed",
				effect: "Every call to it fails with UNIMPLEMENTED.",
				remedy: "Keep serving it, with `option deprecated = true;`, until no client calls it.",
			})
		case was == nil:
			add(site, j.addedRPC(is))
		default:
			add(site, streaming(was, is), idempotency(was, is))
			// Request and response travel opposite ways, so each has its own finding.
			add(withPayload(site, Request, was.Request, is.Request), j.payload(Request, was.Request, is.Request))
			add(withPayload(site, Response, was.Response, is.Response), j.payload(Response, was.Response, is.Response))
		}
	}
	return findings
}

// Role is the part that a message plays in an rpc.
type Role uint8

// The zero Role is neither.
const (
	Request Role = iota + 1
	Response
)

func (r Role) String() string { return [...]string{"", "request", "response"}[r] }

func withPayload(f Finding, role Role, was, is shape.Payload) Finding {
	f.Site.Role, f.Before, f.After = role, Verbatim(fmt.Sprint(role, " ", was.Message)), Verbatim(fmt.Sprint(role, " ", is.Message))
	return f
}

func (j *judge) addedRPC(is *shape.RPC) aspect {
	was := j.old.RetiredRPCs[is.Name]
	if was == nil {
		return aspect{rule: RPCAdded, title: "was added"}
	}
	verdict := breakingIf(was.Request.Stream != is.Request.Stream || was.Response.Stream != is.Response.Stream)
	verdict = max(verdict, RiskyIf(j.currentName(was.Request.Message) != is.Request.Message || j.currentName(was.Response.Message) != is.Response.Message))
	if verdict == Safe {
		return aspect{rule: RPCAdded, title: "is back unchanged"}
	}
	return aspect{
		rule: RPCPathReused, impact: Hurts(Latent, verdict, verdict), title: "takes the path of the retired `" + was.String() + "`",
		effect: "A client that still calls the retired rpc reaches this one, with the wrong messages.",
		remedy: "Choose a method name that was never used.",
	}
}

func streaming(was, is *shape.RPC) aspect {
	if was.Request.Stream == is.Request.Stream && was.Response.Stream == is.Response.Stream {
		return aspect{}
	}
	return aspect{
		rule: RPCStreamingChanged, impact: hurtsBothWays(Breaking, Breaking),
		title:  fmt.Sprintf("changed from %s to %s", callKind(was), callKind(is)),
		effect: "The side that expects exactly one message fails on none or on a second, and Connect refuses a unary call to a streaming rpc and the reverse.",
		remedy: "Keep this rpc as it was, and add the new form under a new name.",
	}
}

func callKind(r *shape.RPC) string {
	switch {
	case r.Request.Stream && r.Response.Stream:
		return "bidirectional streaming"
	case r.Request.Stream:
		return "client streaming"
	case r.Response.Stream:
		return "server streaming"
	}
	return "unary"
}

func idempotency(was, is *shape.RPC) aspect {
	if was.Idempotency == is.Idempotency {
		return aspect{}
	}
	a := aspect{rule: RPCIdempotencyChanged, title: fmt.Sprintf("changed from %s to %s", was.Idempotency, is.Idempotency)}
	allowsGET := func(r *shape.RPC) bool {
		return r.Idempotency == shape.NoSideEffects && !r.Request.Stream && !r.Response.Stream
	}
	switch {
	case allowsGET(was):
		a.impact, a.effect = Hurts(OldToNew, Risky, Risky), "A new server refuses an old Connect client that is set to call with GET."
		a.remedy = "Keep `option idempotency_level = NO_SIDE_EFFECTS;` until no client uses GET."
	case allowsGET(is):
		a.impact, a.effect = Hurts(NewToOld, Risky, Risky), "An old server refuses a new Connect client that is set to call with GET."
		a.remedy = "Update every server before any client that uses GET."
	}
	return a
}

func (j *judge) payload(role Role, was, is shape.Payload) aspect {
	old, current := messageType(was), messageType(is)
	if j.sameType(old, current) {
		return aspect{}
	}
	var t tally
	link := j.compareElements(&t, element{Type: old}, element{Type: current}, true)
	return aspect{
		rule: RPCTypeChanged, impact: t.impact, effect: t.effect(), link: link,
		title:  fmt.Sprintf("changed its %s from %s to %s", role, was.Message, is.Message),
		remedy: fmt.Sprintf("Keep %s as the %s, and add an rpc for the new message.", was.Message, role),
	}
}
