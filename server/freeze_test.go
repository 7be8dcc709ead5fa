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
		request := &api.FreezeRequest{Contract: "shop", Files: servicekit.Files(orderFirst), FromRevision: 7}
		_, err := s.Admin.Freeze(ctx, request)
		wantCode(t, err, connect.CodeNotFound, "no revision 7")
		wantCode(t, errorOf(tryCheck(t, s.Admin, "", orderFirst)), connect.CodeNotFound, "no contract shop")
		_, err = s.Admin.SetPolicy(ctx, &api.SetPolicyRequest{Contract: "shop"})
		wantCode(t, err, connect.CodeNotFound, "no contract shop")
		s.Freeze(t, "shop", orderFirst)
		wantCode(t, errorOf(tryCheck(t, s.Admin, "mian", orderFirst)), connect.CodeNotFound, "no line mian")
		_, err = s.Admin.GetLine(ctx, &api.GetLineRequest{Contract: "shop", Line: "mian"})
		wantCode(t, err, connect.CodeNotFound, "no line mian")
		_, err = s.Admin.GetRevision(ctx, &api.GetRevisionRequest{Contract: "shop", Number: 2})
		wantCode(t, err, connect.CodeNotFound, "no revision 2")
		_, err = s.Admin.GetCheck(ctx, &api.GetCheckRequest{Id: "nothing"})
		wantCode(t, err, connect.CodeNotFound, "no check")
	})
}

func TestSafeChangesPassAndFreezeOnce(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		origin := &api.Origin{
			Repository: "acme/shop",
			Commit:     "0fc9c68a",
			Branch:     "gifts",
			CiUrl:      "https://ci.example/1",
		}
		request := &api.CheckRequest{Contract: "shop", Files: servicekit.Files(orderAdded), Origin: origin}
		check := succeeds(s.Admin.Check(t.Context(), request))(t)
		if !check.GetPassed() || !check.GetUnfrozen() || !strings.Contains(check.GetSummary(), "not yet frozen") {
			t.Errorf("got %v", check)
		}
		kept := getCheck(t, s.Admin, check.GetCheck().GetId())
		isSame := proto.Equal(kept.GetCheck(), check.GetCheck()) && proto.Equal(kept.GetReport(), check.GetReport())
		if !isSame || !proto.Equal(kept.GetCheck().GetOrigin(), origin) {
			t.Errorf("kept %v of %v", kept, check)
		}

		first := s.Freeze(t, "shop", orderAdded)
		again := s.Freeze(t, "shop", "// Respelt.\n"+orderAdded)
		r := first.GetRevision()
		isSecond := first.GetChanged() && r.GetNumber() == 2 && r.GetParent() == 1
		if !isSecond || again.GetChanged() || !proto.Equal(again.GetRevision(), r) {
			t.Errorf("got %v, and then %v", first, again)
		}
		check = s.Check(t, "shop", orderAdded)
		if !check.GetPassed() || check.GetUnfrozen() {
			t.Errorf("got %v", check)
		}
	})
}

func TestAnApprovalCoversOneFindingUntilItIsFrozen(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		ada := s.Client(t, "ada", api.Role_ROLE_APPROVE)
		firstCheck := s.Check(t, "shop", orderBroken)
		id := worstID(firstCheck.GetReport())
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", orderBroken)), connect.CodeFailedPrecondition, id)
		wantCode(t, errorOf(tryApprove(t, ada, "", "00000000")), connect.CodeNotFound, "run the check")
		wantCode(t, errorOf(tryApprove(t, ada, "", "all")), connect.CodeInvalidArgument, "by itself")
		_, err := ada.Approve(t.Context(), &api.ApproveRequest{Contract: "shop", FindingId: id, Reason: " "})
		wantCode(t, err, connect.CodeInvalidArgument, "needs a reason")

		approval := succeeds(tryApprove(t, ada, "", id))(t)
		again := succeeds(tryApprove(t, s.Admin, "", id))(t)
		if !proto.Equal(again, approval) || approval.GetApproval().GetApprover() != "ada" {
			t.Errorf("got %v, and then %v", approval, again)
		}
		wantFindings(t, reportOn(t, s, "main", orderBroken), passed, "field-type-changed accepted")
		s.Freeze(t, "shop", orderAdded)
		addedAndBroken := strings.Replace(orderAdded, "int32", "sint32", 1)
		wantFindings(t, reportOn(t, s, "main", addedAndBroken), passed, "field-type-changed accepted")

		const gift = "  bool gift = 4;\n}"
		broken := strings.Replace(orderBroken, "}", gift, 1)
		twoBreaks := strings.Replace(orderTwoBreaks, "}", gift, 1)
		both := reportOn(t, s, "main", twoBreaks)
		wantFindings(t, both, failed, "field-renumbered fails", "field-type-changed accepted")
		_, err = tryFreeze(t, s.Admin, "", twoBreaks)
		wantCode(t, err, connect.CodeFailedPrecondition, "approval of 1 change:")

		s.Freeze(t, "shop", broken)
		text := headText(t, ada, "")
		acceptance := "accepted " + id + ` field-type-changed Order.amount "Nobody sends it (approved by ada)"`
		if !strings.Contains(text, acceptance) {
			t.Errorf("the head has no record of the approval:\n%s", text)
		}
		list := succeeds(ada.ListApprovals(t.Context(), &api.ListApprovalsRequest{Contract: "shop"}))(t).GetApprovals()
		if len(list) != 1 || list[0].GetUsedBy() != 3 {
			t.Errorf("got the approvals %v", list)
		}
		old := getCheck(t, ada, firstCheck.GetCheck().GetId())
		wantFindings(t, old.GetReport(), passed, "field-type-changed accepted")
		if old.GetCheck().GetPassedWhenRun() {
			t.Error("the first check is said to have passed when it ran")
		}

		// Going back, and making the same change again, needs two new approvals.
		succeeds(tryApprove(t, ada, "", reportOn(t, s, "main", orderAdded).GetFindings()[0].GetId()))(t)
		s.Freeze(t, "shop", orderAdded)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", broken)), connect.CodeFailedPrecondition, id)
		_, err = ada.Revoke(t.Context(), &api.RevokeRequest{Contract: "shop", FindingId: id})
		wantCode(t, err, connect.CodeNotFound, "no open approval")
	})
}

func TestAnApprovalIsForOneLineAndCanBeRevoked(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "other", orderFirst)
		succeeds(tryFreeze(t, s.Admin, "release-4", orderFirst))(t)
		id := worstID(reportOn(t, s, "main", orderBroken))
		succeeds(tryApprove(t, s.Admin, "main", id))(t)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "release-4", orderBroken)), connect.CodeFailedPrecondition, id)
		wantFindings(t, s.Check(t, "other", orderBroken).GetReport(), failed, "field-type-changed fails")

		passed := s.Check(t, "shop", orderBroken).GetCheck()
		succeeds(s.Admin.Revoke(t.Context(), &api.RevokeRequest{Contract: "shop", FindingId: id}))(t)
		wantCode(t, errorOf(tryFreeze(t, s.Admin, "", orderBroken)), connect.CodeFailedPrecondition, id)
		if now := getCheck(t, s.Admin, passed.GetId()).GetCheck(); !now.GetPassedWhenRun() || now.GetUnapproved() != 1 {
			t.Errorf("after the revocation, the check that passed is %v", now)
		}
	})
}

func TestTheServiceKeepsTheMemory(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "shop", orderWith("string id = 1", "int32 amount = 2", "reserved 3", `reserved "note"`))
		reused := orderWith("string id = 1", "int32 amount = 2", "bool gift = 3", `reserved "note"`)
		patched := orderWith("string id = 1", "int32 amount = 2", "reserved 3", `reserved "note"`, "bool patch = 5")
		succeeds(tryFreeze(t, s.Admin, "release-4", patched))(t)
		for _, line := range []string{"main", "release-4"} {
			if f := reportOn(t, s, line, reused).GetFindings()[0]; f.GetRule() != "number-reused" || !f.GetFails() {
				t.Errorf("on %s, reusing a number gives %v", line, f)
			}
		}
	})
}

func TestAcceptedLinesAreNotTrusted(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		freeze := func(facts ...string) error {
			request := &api.FreezeRequest{Contract: "shop", FrozenText: orderText(facts...)}
			return errorOf(s.Admin.Freeze(t.Context(), request))
		}
		const forged = ` field-type-changed Order.amount "forged"`
		err := freeze("field Order 2 amount int32", "retired Order 3 note string", "accepted 7f3a9c21"+forged)
		if err != nil {
			t.Fatal(err)
		}
		id := worstID(reportOn(t, s, "main", orderWith("sint32 amount = 2")))
		wantCode(t, freeze("field Order 2 amount sint32", "accepted "+id+forged), connect.CodeFailedPrecondition, id)
		err = freeze("field Order 2 amount int32", "field Order 4 gift bool",
			"retired Order 5 made_up bool", "accepted "+id+forged)
		if err != nil {
			t.Fatal(err)
		}
		text := headText(t, s.Admin, "")
		tookTheInputsWord := strings.Contains(text, "forged") || strings.Contains(text, "made_up")
		if tookTheInputsWord || !strings.Contains(text, "retired Order 3 note") {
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
		request := &api.FreezeRequest{Contract: "shop", Line: "release-4", Files: patched, FromRevision: 1}
		for range 2 {
			succeeds(s.Admin.Freeze(ctx, request))(t)
		}
		lines := succeeds(s.Admin.ListLines(ctx, &api.ListLinesRequest{Contract: "shop"}))(t).GetLines()
		if len(lines) != 2 || lines[0].GetHead() != 2 || lines[1].GetHead() != 3 || lines[1].GetBase() != 1 {
			t.Errorf("got the lines %v", lines)
		}

		succeeds(s.Admin.Freeze(ctx, &api.FreezeRequest{Contract: "other", Line: "trunk", Files: patched}))(t)
		_, err := s.Admin.Freeze(ctx, &api.FreezeRequest{Contract: "other", Files: patched})
		wantCode(t, err, connect.CodeFailedPrecondition, "name a revision")
	})
}

func TestPolicy(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		set := func(policy *api.Policy) {
			t.Helper()
			succeeds(s.Admin.SetPolicy(t.Context(), &api.SetPolicyRequest{Contract: "shop", Policy: policy}))(t)
			if got := policyOfShop(t, s.Admin); !proto.Equal(got, policy) {
				t.Errorf("got the policy %v, want %v", got, policy)
			}
		}
		s.Freeze(t, "shop", orderFirst)
		wantFindings(t, reportOn(t, s, "main", orderRisky), failed, "field-removed fails")

		jsonOnly := []api.Encoding{api.Encoding_ENCODING_JSON}
		set(&api.Policy{Overrides: []*api.PolicyOverride{{Packages: []string{"shop.*"}, Encodings: jsonOnly}}})
		wantFindings(t, reportOn(t, s, "main", orderBroken), passed, "field-type-changed")

		set(&api.Policy{FailOn: api.FailOn_FAIL_ON_ANY})
		wantFindings(t, reportOn(t, s, "main", orderAdded), api.Outcome_OUTCOME_UNFROZEN, "field-added fails")
		wantFindings(t, s.Freeze(t, "shop", orderAdded).GetReport(), passed, "field-added")

		for _, bad := range []*api.Policy{
			{FailOn: 9},
			{Encodings: []api.Encoding{0}},
			{Overrides: []*api.PolicyOverride{{}}},
		} {
			_, err := s.Admin.SetPolicy(t.Context(), &api.SetPolicyRequest{Contract: "shop", Policy: bad})
			wantCode(t, err, connect.CodeInvalidArgument, "policy")
		}
	})
}

func TestAFreezeTakesWhatTheCheckPassed(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		policy := &api.Policy{FailOn: api.FailOn_FAIL_ON_BREAKING}
		succeeds(s.Admin.SetPolicy(t.Context(), &api.SetPolicyRequest{Contract: "shop", Policy: policy}))(t)
		wantFindings(t, reportOn(t, s, "main", orderRisky), passed, "field-removed")
		s.Freeze(t, "shop", orderRisky)
		head := succeeds(s.Admin.GetRevision(t.Context(), &api.GetRevisionRequest{Contract: "shop"}))(t)
		if text := head.GetFrozenText(); !strings.Contains(text, `Order.note "accepted by the policy"`) {
			t.Errorf("the revision is:\n%s", text)
		}
	})
}

func TestOverridesAreMatchedAgainstTheWholeContract(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		ctx := t.Context()
		s.Freeze(t, "shop", orderFirst)
		policy := &api.Policy{Overrides: []*api.PolicyOverride{
			{Packages: []string{"shop.*"}, FailOn: api.FailOn_FAIL_ON_ANY},
			{Packages: []string{"lab.*"}, FailOn: api.FailOn_FAIL_ON_NEVER},
		}}
		reply := succeeds(s.Admin.SetPolicy(ctx, &api.SetPolicyRequest{Contract: "shop", Policy: policy}))(t)
		if warnings := reply.GetWarnings(); len(warnings) != 1 || !strings.Contains(warnings[0], `"lab.*"`) {
			t.Errorf("got the warnings %q", warnings)
		}
		other := &api.Side{FrozenText: "wirefreeze 1\npackage other\nmessage M\n"}
		succeeds(s.Admin.Compare(ctx, &api.CompareRequest{Contract: "shop", Old: other, New: other}))(t)
	})
}

func TestCompareKeepsNothing(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Freeze(t, "shop", orderAdded)
		compare := func(c servicekit.Client, contract string, before, after *api.Side) (*api.CompareResponse, error) {
			return c.Compare(t.Context(), &api.CompareRequest{Contract: contract, Old: before, New: after})
		}
		first := &api.Side{Revision: 1}
		upload := &api.Side{Files: servicekit.Files(orderBroken)}
		reader := s.Client(t, "reader", api.Role_ROLE_READ)
		ofRevisions := succeeds(compare(reader, "shop", first, &api.Side{Revision: 2}))(t)
		wantFindings(t, ofRevisions.GetReport(), passed, "field-added")
		ofBoth := succeeds(compare(s.Admin, "shop", first, upload))(t)
		wantFindings(t, ofBoth.GetReport(), failed, "field-type-changed fails")
		ofUploads := succeeds(compare(s.Admin, "", upload, &api.Side{Files: servicekit.Files(orderFirst)}))(t)
		wantFindings(t, ofUploads.GetReport(), failed, "field-type-changed fails")
		wantCode(t, errorOf(compare(reader, "shop", first, upload)), connect.CodePermissionDenied, "role check")
		wantCode(t, errorOf(compare(reader, "", upload, upload)), connect.CodePermissionDenied, "role check")
		wantCode(t, errorOf(compare(s.Admin, "", first, upload)), connect.CodeInvalidArgument, "contract")
		wantCode(t, errorOf(compare(s.Admin, "shop", first, nil)), connect.CodeInvalidArgument, "exactly one")
		if checks := checksOfShop(t, s.Admin); len(checks) != 0 {
			t.Errorf("kept %v", checks)
		}
	})
}
