package compat

import (
	"fmt"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// A fault in the call itself counts as one in the request. OldToNew is then an
// old client that calls a new server.

func (j *judge) rpcs() []*Finding {
	var findings []*Finding
	add := func(f Finding, aspects ...aspect) {
		if f.describe(aspects...) {
			findings = append(findings, &f)
		}
	}
	for _, name := range j.rpcNames {
		was, is := j.old.RPCs[name], j.new.RPCs[name]
		template := j.rpcFinding(name, was, is)
		switch {
		case is == nil:
			add(template, aspect{
				rule: RPCRemoved, impact: Hurts(OldToNew, Breaking, Breaking), title: "was removed",
				effect: "Every call to it fails with UNIMPLEMENTED.",
				remedy: "Keep serving it, with `option deprecated = true;`, until no client calls it.",
			})
		case was == nil:
			add(template, j.addedRPC(is))
		default:
			add(template, streaming(was, is), idempotency(was, is))
			// Request and response travel opposite ways, so each has its own finding.
			add(j.payload(template, Request, was.Request, is.Request))
			add(j.payload(template, Response, was.Response, is.Response))
		}
	}
	return findings
}

// rpcFinding starts a finding about an rpc. One that is gone is reported at its
// service, if that is still there.
func (j *judge) rpcFinding(name shape.Name, was, is *shape.RPC) Finding {
	f := Finding{Subject: name, Package: name.Parent().Parent(), Site: Site{OldRPC: was, NewRPC: is}}
	if was != nil {
		f.Before = SpellRPC(was)
		f.Pos = was.Pos
		if service, ok := j.new.Services[was.Service()]; ok {
			f.Pos = service
		}
	}
	if is != nil {
		f.After = SpellRPC(is)
		f.Pos = is.Pos
	}
	return f
}

func (j *judge) addedRPC(is *shape.RPC) aspect {
	was := j.old.RetiredRPCs[is.Name]
	if was == nil {
		return aspect{rule: RPCAdded, title: "was added"}
	}
	sameMessages := j.currentName(was.Request.Message) == is.Request.Message &&
		j.currentName(was.Response.Message) == is.Response.Message
	verdict := max(breakingIf(!sameStreaming(was, is)), RiskyIf(!sameMessages))
	retired := "takes the path of the retired `" + was.String() + "`"
	if was.Stale || j.isDisplaced(was.Request.Message) || j.isDisplaced(was.Response.Message) {
		verdict = Breaking
		retired += ", whose messages have changed since"
	}
	if sameMessages {
		j.recallType(is.Request.Message, false)
		j.recallType(is.Response.Message, false)
	}
	if verdict == Safe {
		return aspect{rule: RPCAdded, title: "is back unchanged"}
	}
	return aspect{
		rule: RPCPathReused, impact: Hurts(Latent, verdict, verdict),
		title:  retired,
		effect: "A client that still calls the retired rpc reaches this one, with the wrong messages.",
		remedy: "Choose a method name that was never used.",
	}
}

func sameStreaming(was, is *shape.RPC) bool {
	return was.Request.Stream == is.Request.Stream && was.Response.Stream == is.Response.Stream
}

func streaming(was, is *shape.RPC) aspect {
	if sameStreaming(was, is) {
		return aspect{}
	}
	return aspect{
		rule: RPCStreamingChanged, impact: hurtsBothWays(Breaking, Breaking),
		title: fmt.Sprintf("changed from %s to %s", callKind(was), callKind(is)),
		effect: "The side that expects exactly one message fails on none or on a second, " +
			"and Connect refuses a unary call to a streaming rpc and the reverse.",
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
	a := aspect{rule: RPCIdempotencyChanged}
	a.title = fmt.Sprintf("changed from %s to %s", was.Idempotency, is.Idempotency)
	allowsGET := func(r *shape.RPC) bool {
		return r.Idempotency == shape.NoSideEffects && !r.Request.Stream && !r.Response.Stream
	}
	switch {
	case allowsGET(was):
		a.impact = Hurts(OldToNew, Risky, Risky)
		a.effect = "A new server refuses an old Connect client that is set to call with GET."
		a.remedy = "Keep `option idempotency_level = NO_SIDE_EFFECTS;` until no client uses GET."
	case allowsGET(is):
		a.impact = Hurts(NewToOld, Risky, Risky)
		a.effect = "An old server refuses a new Connect client that is set to call with GET."
		a.remedy = "Update every server before any client that uses GET."
	}
	return a
}

// payload narrows a finding about an rpc to its request or its response, and
// returns it with what changed there.
func (j *judge) payload(f Finding, kind PayloadKind, was, is shape.Payload) (Finding, aspect) {
	old, current := messageType(was), messageType(is)
	if j.sameType(old, current) {
		return f, aspect{}
	}
	f.Site.Payload = kind
	f.Before = spellPayload(kind, was)
	f.After = spellPayload(kind, is)
	var t tally
	link := j.compareElements(&t, element{Type: old}, element{Type: current}, true)
	return f, aspect{
		rule: RPCTypeChanged, impact: t.impact, details: t.advice, link: link,
		title:  fmt.Sprintf("changed its %s from %s to %s", kind, was.Message, is.Message),
		remedy: fmt.Sprintf("Keep %s as the %s, and add an rpc for the new message.", was.Message, kind),
	}
}
