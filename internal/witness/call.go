package witness

import (
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Call is a call that fails. The tests make each kind of call for real.
type Call struct {
	Path string
	// Direction is OldToNew for an old client and a new server.
	Direction compat.Direction
	Status    string
}

// failedCall returns nil unless the finding is about the call itself.
func failedCall(f *compat.Finding) *Call {
	was, is := f.Site.OldRPC, f.Site.NewRPC
	switch f.Rule {
	case compat.RPCRemoved:
		return &Call{Path: was.Path(), Status: "UNIMPLEMENTED"}
	case compat.RPCUnserved:
		if was == nil {
			return &Call{Path: is.Path(), Direction: compat.NewToOld, Status: "UNIMPLEMENTED"}
		}
		return &Call{Path: was.Path(), Status: "UNIMPLEMENTED"}
	case compat.RPCStreamingChanged:
		return streamingCall(was, is)
	case compat.RPCIdempotencyChanged:
		call := &Call{Path: was.Path(), Status: "UNKNOWN (HTTP 405) over Connect with GET"}
		if is.Idempotency == shape.NoSideEffects {
			call.Direction = compat.NewToOld
		}
		return call
	default:
		return nil
	}
}

// streamingCall gives what an old caller gets, unless only a new one can fail.
func streamingCall(was, is *shape.RPC) *Call {
	call := &Call{Path: was.Path()}
	isUnary := func(r *shape.RPC) bool { return !r.Request.Stream && !r.Response.Stream }
	extra := extraMessage(was, is)
	switch {
	case isUnary(was) != isUnary(is):
		call.Status = "UNKNOWN (HTTP 415) over Connect"
		if extra != "" {
			call.Status += "; INTERNAL over gRPC " + extra
		}
		return call
	case extra == "":
		call.Direction = compat.NewToOld
		extra = extraMessage(is, was)
	}
	call.Status = "UNIMPLEMENTED over Connect and INTERNAL over gRPC " + extra
	return call
}

// extraMessage says when one side sends more than the other takes, if it can.
func extraMessage(client, server *shape.RPC) string {
	switch {
	case client.Request.Stream && !server.Request.Stream:
		return "on a second request"
	case server.Response.Stream && !client.Response.Stream:
		return "on a second response"
	}
	return ""
}
