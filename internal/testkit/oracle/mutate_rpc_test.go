package oracle_test

import (
	"slices"
)

func onRPC(change func(author, *rpc)) func(author) {
	return func(a author) {
		if len(a.rpcs) > 0 {
			change(a, &a.rpcs[a.IntN(len(a.rpcs))])
		}
	}
}

func removeRPC(a author, r *rpc) {
	gone := *r
	a.rpcs = slices.DeleteFunc(a.rpcs, func(other rpc) bool { return other == gone })
	a.retiredRPCs = append(a.retiredRPCs, gone)
}

var rpcMutations = []mutation{
	{"add an rpc", author.newRPC},
	{"remove an rpc", onRPC(removeRPC)},
	{"bring an rpc's path back", func(a author) {
		if len(a.retiredRPCs) > 0 {
			a.newRPC()
			back := &a.rpcs[len(a.rpcs)-1]
			back.service = a.retiredRPCs[0].service
			back.name = a.retiredRPCs[0].name
			a.retiredRPCs = a.retiredRPCs[1:]
		}
	}},
	{"move an rpc", onRPC(func(a author, r *rpc) { r.service = a.newName("Shop") })},
	{"toggle streaming", onRPC(func(a author, r *rpc) {
		flag := pick(a.dice, &r.clientStreams, &r.serverStreams)
		*flag = !*flag
	})},
	{"change idempotency", onRPC(func(a author, r *rpc) { r.idempotency = a.Int32N(3) })},
	{"change an rpc's message", onRPC(func(a author, r *rpc) {
		if t := pick(a.dice, &r.request, &r.response); a.oneIn(2) {
			*t = a.copyOf(*t)
		} else {
			*t = a.anyPayload()
		}
	})},
}
