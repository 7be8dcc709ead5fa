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
	const text = `wirefreeze 1
package shop.v1
message Order
field Order 1 line %[1]s
message %[1]s
field %[1]s 1 id string
`
	name := fmt.Sprintf("Line%d_", n)
	return &api.FreezeRequest{Contract: "shop", Origin: &api.Origin{Commit: name}, FrozenText: fmt.Sprintf(text, name)}
}

// WantChain checks a contract of variants against what its freezes were told: the
// revisions are one chain with their texts and audit events, and each of the
// freezes is in it and was judged against its parent. It returns the length.
func WantChain(t testing.TB, c Client, acknowledged []*api.FreezeResponse) int64 {
	t.Helper()
	get := func(number int64) *api.Revision {
		t.Helper()
		reply, err := c.GetRevision(t.Context(), &api.GetRevisionRequest{Contract: "shop", Number: number})
		typeName := reply.GetRevision().GetOrigin().GetCommit()
		if err != nil || !strings.Contains(reply.GetFrozenText(), "message "+typeName) {
			t.Fatalf("revision %d is %v: %v", number, reply, err)
		}
		return reply.GetRevision()
	}
	length := get(0).GetNumber()
	chain := map[int64]*api.Revision{}
	for parent := range length {
		chain[parent+1] = get(parent + 1)
		if chain[parent+1].GetParent() != parent {
			t.Errorf("the chain breaks at %v", chain[parent+1])
		}
	}
	for _, reply := range acknowledged {
		r := reply.GetRevision()
		if !proto.Equal(chain[r.GetNumber()], r) {
			t.Errorf("%v was acknowledged, and the chain has %v", r, chain[r.GetNumber()])
		}
		before := chain[r.GetParent()].GetOrigin().GetCommit()
		if !strings.Contains(reply.GetReport().String(), before) {
			t.Errorf("revision %d was not judged against %s: %v", r.GetNumber(), before, reply.GetReport())
		}
	}
	audit, err := c.ListAuditEvents(t.Context(), &api.ListAuditEventsRequest{Contract: "shop", PageSize: 500})
	if got := int64(len(audit.GetEvents())); err != nil || got != min(length, 500) {
		t.Errorf("%d revisions have %d audit events: %v", length, got, err)
	}
	return length
}
