package server_test

import (
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestWhatDoesNotExistIsNeverAPass(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		ctx := t.Context()
		_, err := s.Admin.Freeze(ctx, &api.FreezeRequest{Contract: "shop", Files: servicekit.Files(orderFirst), FromRevision: 7})
		wantCode(t, err, connect.CodeNotFound, "no revision 7")
		wantCode(t, errorOf(tryCheck(t, s.Admin, "", orderFirst)), connect.CodeNotFound, "no contract shop")
		wantCode(t, errorOf(s.Admin.SetPolicy(ctx, &api.SetPolicyRequest{Contract: "shop"})), connect.CodeNotFound, "no contract shop")
		s.Freeze(t, "shop", orderFirst)
		wantCode(t, errorOf(tryCheck(t, s.Admin, "mian", orderFirst)), connect.CodeNotFound, "no line mian")
		wantCode(t, errorOf(s.Admin.GetLine(ctx, &api.GetLineRequest{Contract: "shop", Line: "mian"})), connect.CodeNotFound, "no line mian")
		wantCode(t, errorOf(s.Admin.GetRevision(ctx, &api.GetRevisionRequest{Contract: "shop", Number: 2})), connect.CodeNotFound, "no revision 2")
		wantCode(t, errorOf(s.Admin.GetCheck(ctx, &api.GetCheckRequest{Id: "nothing"})), connect.CodeNotFound, "no check")
	})
}

func TestSafeChangesPassAndFreezeOnce(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		origin := &api.Origin{Repository: "acme/shop", Commit: "0fc9c68a", Branch: "gifts", CiUrl: "https://ci.example/1"}
		check := succeeds(s.Admin.Check(t.Context(), &api.CheckRequest{Contract: "shop", Files: servicekit.Files(orderAdded), Origin: origin}))(t)
		if !check.GetPassed() || !check.GetUnfrozen() || !strings.Contains(check.GetSummary(), "not yet frozen") {
			t.Errorf("got %v", check)
		}
		kept := succeeds(s.Admin.GetCheck(t.Context(), &api.GetCheckRequest{Id: check.GetCheck().GetId()}))(t)
		if !proto.Equal(kept.GetCheck(), check.GetCheck()) || !proto.Equal(kept.GetReport(), check.GetReport()) || !proto.Equal(kept.GetCheck().GetOrigin(), origin) {
			t.Errorf("kept %v of %v", kept, check)
		}

		first, again := s.Freeze(t, "shop", orderAdded), s.Freeze(t, "shop", "// Respelt.\n"+orderAdded)
		if r := first.GetRevision(); !first.GetChanged() || r.GetNumber() != 2 || r.GetParent() != 1 || again.GetChanged() || !proto.Equal(again.GetRevision(), r) {
			t.Errorf("got %v, and then %v", first, again)
		}
		if check = s.Check(t, "shop", orderAdded); !check.GetPassed() || check.GetUnfrozen() {
			t.Errorf("got %v", check)
		}
	})
}

func TestAnApprovalCoversOneFindingUntilItIsFrozen(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		ada, failed := s.Client(t, "ada", api.Role_ROLE_APPROVE), s.Check(t, "shop", orderBroken)
		id := failed.GetReport().GetFindings()[0].GetId()
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", orderBroken)), connect.CodeFailedPrecondition, id)
		wantCode(t, errorOf(tryApprove(t, ada, "", "00000000")), connect.CodeNotFound, "run the check")
		wantCode(t, errorOf(tryApprove(t, ada, "", "all")), connect.CodeInvalidArgument, "by itself")
		wantCode(t, errorOf(ada.Approve(t.Context(), &api.ApproveRequest{Contract: "shop", FindingId: id, Reason: " "})), connect.CodeInvalidArgument, "needs a reason")

		approval := succeeds(tryApprove(t, ada, "", id))(t)
		if again := succeeds(tryApprove(t, s.Admin, "", id))(t); !proto.Equal(again, approval) || approval.GetApproval().GetApprover() != "ada" {
			t.Errorf("got %v, and then %v", approval, again)
		}
		wantFindings(t, s.Check(t, "shop", orderBroken).GetReport(), api.Outcome_OUTCOME_PASSED, "field-type-changed accepted")
		s.Freeze(t, "shop", orderAdded)
		wantFindings(t, s.Check(t, "shop", strings.Replace(orderAdded, "int32", "sint32", 1)).GetReport(), api.Outcome_OUTCOME_PASSED, "field-type-changed accepted")

		const gift = "  bool gift = 4;\n}"
		broken, twoBreaks := strings.Replace(orderBroken, "}", gift, 1), strings.Replace(orderTwoBreaks, "}", gift, 1)
		wantFindings(t, s.Check(t, "shop", twoBreaks).GetReport(), api.Outcome_OUTCOME_FAILED, "field-renumbered fails", "field-type-changed accepted")
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", twoBreaks)), connect.CodeFailedPrecondition, "approval of 1 change:")

		s.Freeze(t, "shop", broken)
		if text := headText(t, ada, ""); !strings.Contains(text, "accepted "+id+` field-type-changed Order.amount "Nobody sends it (approved by ada)"`) {
			t.Errorf("the head has no record of the approval:\n%s", text)
		}
		if list := succeeds(ada.ListApprovals(t.Context(), &api.ListApprovalsRequest{Contract: "shop"}))(t).GetApprovals(); len(list) != 1 || list[0].GetUsedBy() != 3 {
			t.Errorf("got the approvals %v", list)
		}
		old := succeeds(ada.GetCheck(t.Context(), &api.GetCheckRequest{Id: failed.GetCheck().GetId()}))(t)
		if wantFindings(t, old.GetReport(), api.Outcome_OUTCOME_PASSED, "field-type-changed accepted"); old.GetCheck().GetPassedWhenRun() {
			t.Error("the first check is said to have passed when it ran")
		}

		// Going back, and making the same change again, needs two new approvals.
		succeeds(tryApprove(t, ada, "", s.Check(t, "shop", orderAdded).GetReport().GetFindings()[0].GetId()))(t)
		s.Freeze(t, "shop", orderAdded)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", broken)), connect.CodeFailedPrecondition, id)
		wantCode(t, errorOf(ada.Revoke(t.Context(), &api.RevokeRequest{Contract: "shop", FindingId: id})), connect.CodeNotFound, "no open approval")
	})
}

func TestAnApprovalIsForOneLineAndCanBeRevoked(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "other", orderFirst)
		succeeds(tryFreeze(t, s.Admin, "release-4", orderFirst))(t)
		id := s.Check(t, "shop", orderBroken).GetReport().GetFindings()[0].GetId()
		succeeds(tryApprove(t, s.Admin, "main", id))(t)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "release-4", orderBroken)), connect.CodeFailedPrecondition, id)
		wantFindings(t, s.Check(t, "other", orderBroken).GetReport(), api.Outcome_OUTCOME_FAILED, "field-type-changed fails")

		passed := s.Check(t, "shop", orderBroken).GetCheck()
		succeeds(s.Admin.Revoke(t.Context(), &api.RevokeRequest{Contract: "shop", FindingId: id}))(t)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", orderBroken)), connect.CodeFailedPrecondition, id)
		if now := succeeds(s.Admin.GetCheck(t.Context(), &api.GetCheckRequest{Id: passed.GetId()}))(t).GetCheck(); !now.GetPassedWhenRun() || now.GetUnapproved() != 1 {
			t.Errorf("after the revocation, the check that passed is %v", now)
		}
	})
}

func TestTheServiceKeepsTheMemory(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "shop", orderWith("string id = 1", "int32 amount = 2", "reserved 3", `reserved "note"`))
		reused := orderWith("string id = 1", "int32 amount = 2", "bool gift = 3", `reserved "note"`)
		succeeds(tryFreeze(t, s.Admin, "release-4", orderWith("string id = 1", "int32 amount = 2", "reserved 3", `reserved "note"`, "bool patch = 5")))(t)
		for _, line := range []string{"main", "release-4"} {
			if f := succeeds(tryCheck(t, s.Admin, line, reused))(t).GetReport().GetFindings()[0]; f.GetRule() != "number-reused" || !f.GetFails() {
				t.Errorf("on %s, reusing a number gives %v", line, f)
			}
		}
	})
}

func TestAcceptedLinesAreNotTrusted(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		freeze := func(facts ...string) error {
			return errorOf(s.Admin.Freeze(t.Context(), &api.FreezeRequest{Contract: "shop", FrozenText: orderText(facts...)}))
		}
		const forged = ` field-type-changed Order.amount "forged"`
		if err := freeze("field Order 2 amount int32", "retired Order 3 note string", "accepted 7f3a9c21"+forged); err != nil {
			t.Fatal(err)
		}
		id := s.Check(t, "shop", orderWith("sint32 amount = 2")).GetReport().GetFindings()[0].GetId()
		wantCode(t, freeze("field Order 2 amount sint32", "accepted "+id+forged), connect.CodeFailedPrecondition, id)
		if err := freeze("field Order 2 amount int32", "field Order 4 gift bool", "retired Order 5 made_up bool", "accepted "+id+forged); err != nil {
			t.Fatal(err)
		}
		if text := headText(t, s.Admin, ""); strings.Contains(text, "forged") || strings.Contains(text, "made_up") || !strings.Contains(text, "retired Order 3 note") {
			t.Errorf("want only the memory of the first freeze, got:\n%s", text)
		}
	})
}

func TestANewLineIsJudgedAgainstItsStart(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		ctx := t.Context()
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "shop", orderAdded)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "release-4", orderFirst)), connect.CodeFailedPrecondition, "gift")
		wantCode(t, errorOf(tryCheck(t, s.Admin, "release-4", orderFirst)), connect.CodeNotFound, "no line")

		patched := servicekit.Files(strings.Replace(orderFirst, "}", "  bool patch = 5;\n}", 1))
		for range 2 {
			succeeds(s.Admin.Freeze(ctx, &api.FreezeRequest{Contract: "shop", Line: "release-4", Files: patched, FromRevision: 1}))(t)
		}
		lines := succeeds(s.Admin.ListLines(ctx, &api.ListLinesRequest{Contract: "shop"}))(t).GetLines()
		if len(lines) != 2 || lines[0].GetHead() != 2 || lines[1].GetHead() != 3 || lines[1].GetBase() != 1 {
			t.Errorf("got the lines %v", lines)
		}

		succeeds(s.Admin.Freeze(ctx, &api.FreezeRequest{Contract: "other", Line: "trunk", Files: patched}))(t)
		wantCode(t, errorOf(s.Admin.Freeze(ctx, &api.FreezeRequest{Contract: "other", Files: patched})), connect.CodeFailedPrecondition, "name a revision")
	})
}

func TestPolicy(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		set := func(policy *api.Policy) {
			t.Helper()
			succeeds(s.Admin.SetPolicy(t.Context(), &api.SetPolicyRequest{Contract: "shop", Policy: policy}))(t)
			if got := succeeds(s.Admin.GetPolicy(t.Context(), &api.GetPolicyRequest{Contract: "shop"}))(t).GetPolicy(); !proto.Equal(got, policy) {
				t.Errorf("got the policy %v, want %v", got, policy)
			}
		}
		s.Freeze(t, "shop", orderFirst)
		wantFindings(t, s.Check(t, "shop", orderRisky).GetReport(), api.Outcome_OUTCOME_FAILED, "field-removed fails")

		set(&api.Policy{FailOn: api.FailOn_FAIL_ON_BREAKING})
		risky := s.Check(t, "shop", orderRisky).GetReport()
		wantFindings(t, risky, api.Outcome_OUTCOME_PASSED, "field-removed")
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", orderRisky)), connect.CodeFailedPrecondition, "note")
		succeeds(tryApprove(t, s.Admin, "", risky.GetFindings()[0].GetId()))(t)

		set(&api.Policy{Overrides: []*api.PolicyOverride{{Packages: []string{"shop.*"}, Encodings: []api.Encoding{api.Encoding_ENCODING_JSON}}}})
		wantFindings(t, s.Check(t, "shop", orderBroken).GetReport(), api.Outcome_OUTCOME_PASSED, "field-type-changed")

		set(&api.Policy{FailOn: api.FailOn_FAIL_ON_ANY})
		wantFindings(t, s.Check(t, "shop", orderAdded).GetReport(), api.Outcome_OUTCOME_UNFROZEN, "field-added fails")
		wantFindings(t, s.Freeze(t, "shop", orderAdded).GetReport(), api.Outcome_OUTCOME_PASSED, "field-added")

		for _, bad := range []*api.Policy{{FailOn: 9}, {Encodings: []api.Encoding{0}}, {Overrides: []*api.PolicyOverride{{}}}} {
			wantCode(t, errorOf(s.Admin.SetPolicy(t.Context(), &api.SetPolicyRequest{Contract: "shop", Policy: bad})), connect.CodeInvalidArgument, "policy")
		}
	})
}

func TestCompareKeepsNothing(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "shop", orderAdded)
		compare := func(c servicekit.Client, contract string, before, after *api.Side) (*api.CompareResponse, error) {
			return c.Compare(t.Context(), &api.CompareRequest{Contract: contract, Old: before, New: after})
		}
		first, upload, reader := &api.Side{Revision: 1}, &api.Side{Files: servicekit.Files(orderBroken)}, s.Client(t, "reader", api.Role_ROLE_READ)
		wantFindings(t, succeeds(compare(reader, "shop", first, &api.Side{Revision: 2}))(t).GetReport(), api.Outcome_OUTCOME_PASSED, "field-added")
		wantFindings(t, succeeds(compare(s.Admin, "shop", first, upload))(t).GetReport(), api.Outcome_OUTCOME_FAILED, "field-type-changed fails")
		wantFindings(t, succeeds(compare(s.Admin, "", upload, &api.Side{Files: servicekit.Files(orderFirst)}))(t).GetReport(), api.Outcome_OUTCOME_FAILED, "field-type-changed fails")
		wantCode(t, errorOf(compare(reader, "shop", first, upload)), connect.CodePermissionDenied, "role check")
		wantCode(t, errorOf(compare(reader, "", upload, upload)), connect.CodePermissionDenied, "role check")
		wantCode(t, errorOf(compare(s.Admin, "", first, upload)), connect.CodeInvalidArgument, "contract")
		wantCode(t, errorOf(compare(s.Admin, "shop", first, nil)), connect.CodeInvalidArgument, "exactly one")
		if checks := succeeds(s.Admin.ListChecks(t.Context(), &api.ListChecksRequest{Contract: "shop"}))(t).GetChecks(); len(checks) != 0 {
			t.Errorf("kept %v", checks)
		}
	})
}
