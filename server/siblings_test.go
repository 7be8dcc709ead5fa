package server_test

import (
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

// withRelease has the line release-4, after which main has gained gift = 18.
func withRelease(t *testing.T, s *servicekit.Service) {
	s.Freeze(t, "shop", orderWith("string id = 1"))
	succeeds(tryFreeze(t, s.Admin, "release-4", orderWith("string id = 1")))(t)
	s.Freeze(t, "shop", orderWith("string id = 1", "bool gift = 18"))
}

func TestABackportMustKeepItsNumber(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		withRelease(t, s)
		onRelease := func(members ...string) *api.Report {
			return reportOn(t, s, "release-4", orderWith(append(members, "string id = 1")...))
		}
		wantFindings(t, onRelease(), passed)
		wantFindings(t, onRelease("bool gift = 18"), passed, "field-added")
		wantFindings(t, onRelease("bool other = 2"), passed, "field-added")
		wantFindings(t, onRelease("string coupon = 18"), failed, "field-type-changed fails", "field-added")

		backport := orderWith("string id = 1", "bool gift = 17")
		r := reportOn(t, s, "release-4", backport)
		wantFindings(t, r, failed, "field-renumbered fails", "field-added")
		f := r.GetFindings()[0]
		const ending = "from 18 to 17, compared with the line main"
		namesMain := f.GetSiblingLine() == "main" && strings.HasSuffix(f.GetTitle(), ending)
		if !namesMain || f.GetWitnesses() == nil || placeOf(f) != "shop.proto:5:3" {
			t.Errorf("the finding is %v", f)
		}
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "release-4", backport)), connect.CodeFailedPrecondition, f.GetId())

		// Once it is accepted, neither line is held up by it again.
		succeeds(tryApprove(t, s.Admin, "release-4", f.GetId()))(t)
		succeeds(tryFreeze(t, s.Admin, "release-4", backport))(t)
		wantFindings(t, onRelease("bool gift = 17", "bool a = 2"), passed, "field-added")
		unrelated := orderWith("string id = 1", "bool gift = 18", "bool b = 3")
		wantFindings(t, reportOn(t, s, "main", unrelated), passed, "field-added")
		// Main now may not take the number that the release has.
		taking := orderWith("string id = 1", "bool gift = 18", "bool c = 17")
		wantFindings(t, reportOn(t, s, "main", taking), failed, "number-reused fails", "field-added")
	})
}

func TestALineHeedsASiblingsMemoryAndAcceptances(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		withRelease(t, s)
		accept := func(sources string) {
			approveWorst(t, s, sources)
			s.Freeze(t, "shop", sources)
		}
		onRelease := func(member string) *api.Report {
			return reportOn(t, s, "release-4", orderWith("string id = 1", member))
		}
		accept(orderWith("string id = 1", "string gift = 18"))
		wantFindings(t, onRelease("bool gift = 18"), passed, "field-added")
		wantFindings(t, onRelease("int32 gift = 18"), failed, "field-type-changed fails", "field-added")

		accept(orderWith("string id = 1"))
		wantFindings(t, onRelease("string gift = 18"), passed, "field-added")
		wantFindings(t, onRelease("string coupon = 18"), failed, "number-reused fails", "field-added")
	})
}

func TestLinesThatAddOneMessageMustAgree(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		withRelease(t, s)
		s.Freeze(t, "shop", orderWith("string id = 1", "bool gift = 18")+"message Card { string text = 1; }")
		r := reportOn(t, s, "release-4", orderWith("string id = 1")+"message Card { string text = 2; }")
		wantFindings(t, r, failed, "field-renumbered fails", "type-added")
	})
}

// In binary the same type under another name looks like a harmless rename.
func TestOneNumberForTwoFieldsIsNoRename(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		withRelease(t, s)
		setBinary(t, s)
		const id, gift, paid = "string id = 1", "bool gift = 18", "enum State { OPEN = 0; PAID = 1; }"
		s.Freeze(t, "shop", orderWith(id, gift)+paid)
		onRelease := func(sources string) *api.Report {
			return reportOn(t, s, "release-4", sources)
		}
		wantFindings(t, onRelease(orderWith(id, "bool rush = 18")), failed, "number-reused fails", "field-added")
		refunded := orderWith(id) + "enum State { OPEN = 0; REFUNDED = 1; }"
		wantFindings(t, onRelease(refunded), failed, "number-reused fails", "type-added")
		wantFindings(t, onRelease(orderWith("string key = 1")), passed, "field-renamed")

		s.Freeze(t, "shop", orderWith(id, "bool present = 18")+paid)
		wantFindings(t, onRelease(orderWith(id, gift)), passed, "field-added")
	})
}

func setBinary(t *testing.T, s *servicekit.Service) {
	policy := &api.Policy{Encodings: []api.Encoding{api.Encoding_ENCODING_BINARY}}
	succeeds(s.Admin.SetPolicy(t.Context(), &api.SetPolicyRequest{Contract: "shop", Policy: policy}))(t)
}
