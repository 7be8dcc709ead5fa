package servicekit

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// Variant returns a freeze of the contract shop. Variants differ only in the
// name of one type, so any of them may follow any other.
func Variant(n int) *api.FreezeRequest {
	return &api.FreezeRequest{
		Contract: "shop", Origin: &api.Origin{Commit: fmt.Sprintf("Line%d_", n)},
		FrozenText: fmt.Sprintf("wirefreeze 1\npackage shop.v1\nmessage Order\nfield Order 1 line Line%[1]d_\nmessage Line%[1]d_\nfield Line%[1]d_ 1 id string\n", n),
	}
}

// WantChain holds a contract of variants to what its freezes were told: the
// revisions are one chain with their texts and audit events, and each of the
// freezes is in it and was judged against its parent. It returns the length.
func WantChain(t testing.TB, c Client, acknowledged []*api.FreezeResponse) int64 {
	t.Helper()
	get := func(number int64) *api.Revision {
		t.Helper()
		reply, err := c.GetRevision(t.Context(), &api.GetRevisionRequest{Contract: "shop", Number: number})
		if err != nil || !strings.Contains(reply.GetFrozenText(), "message "+reply.GetRevision().GetOrigin().GetCommit()) {
			t.Fatalf("revision %d is %v: %v", number, reply, err)
		}
		return reply.GetRevision()
	}
	length, chain := get(0).GetNumber(), map[int64]*api.Revision{}
	for parent := range length {
		if chain[parent+1] = get(parent + 1); chain[parent+1].GetParent() != parent {
			t.Errorf("the chain breaks at %v", chain[parent+1])
		}
	}
	for _, reply := range acknowledged {
		r := reply.GetRevision()
		if !proto.Equal(chain[r.GetNumber()], r) {
			t.Errorf("%v was acknowledged, and the chain has %v", r, chain[r.GetNumber()])
		}
		if before := chain[r.GetParent()].GetOrigin().GetCommit(); !strings.Contains(reply.GetReport().String(), before) {
			t.Errorf("revision %d was not judged against %s: %v", r.GetNumber(), before, reply.GetReport())
		}
	}
	audit, err := c.ListAuditEvents(t.Context(), &api.ListAuditEventsRequest{Contract: "shop", PageSize: 500})
	if got := int64(len(audit.GetEvents())); err != nil || got != min(length, 500) {
		t.Errorf("%d revisions have %d audit events: %v", length, got, err)
	}
	return length
}
