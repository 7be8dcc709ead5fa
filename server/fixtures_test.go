package server_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

const (
	passed = api.Outcome_OUTCOME_PASSED
	failed = api.Outcome_OUTCOME_FAILED
)

// orderWith returns a source whose message Order has the members, one on each
// line from the fourth.
func orderWith(members ...string) string {
	return "syntax = \"proto3\";\npackage shop.v1;\nmessage Order {\n  " + strings.Join(members, ";\n  ") + ";\n}\n"
}

// Versions of one contract.
var (
	orderFirst     = orderWith("string id = 1", "int32 amount = 2", "string note = 3")
	orderAdded     = orderWith("string id = 1", "int32 amount = 2", "string note = 3", "bool gift = 4")
	orderRisky     = orderWith("string id = 1", "int32 amount = 2")
	orderBroken    = orderWith("string id = 1", "sint32 amount = 2", "string note = 3")
	orderTwoBreaks = orderWith("string id = 9", "sint32 amount = 2", "string note = 3")
)

// orderText is orderWith as frozen text.
func orderText(facts ...string) string {
	return "wirefreeze 1\npackage shop.v1\nmessage Order\n" + strings.Join(facts, "\n") + "\n"
}

// succeeds unwraps the result of a call: succeeds(call())(t).
func succeeds[T any](reply T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantCode(t testing.TB, err error, code connect.Code, text string) {
	t.Helper()
	failure, ok := errors.AsType[*connect.Error](err)
	if !ok || failure.Code() != code || !failure.IsRemote() || !strings.Contains(failure.Message(), text) {
		t.Errorf("got %.500v, want %s with %q", err, code, text)
	}
}

// wantFindings takes each finding as "RULE fails", "RULE accepted" or "RULE".
func wantFindings(t testing.TB, r *api.Report, outcome api.Outcome, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.GetFindings() {
		text := f.GetRule()
		if f.GetFails() {
			text += " fails"
		}
		if f.GetAccepted() {
			text += " accepted"
		}
		got = append(got, text)
	}
	if r.GetOutcome() != outcome || !slices.Equal(got, want) {
		t.Fatalf("got %s with %q, want %s with %q", r.GetOutcome(), got, outcome, want)
	}
}

func placeOf(f *api.Finding) string {
	pos := f.GetPosition()
	return fmt.Sprintf("%s:%d:%d", pos.GetFile(), pos.GetLine(), pos.GetColumn())
}

func tryFreeze(t testing.TB, c servicekit.Client, line, sources string) (*api.FreezeResponse, error) {
	return c.Freeze(t.Context(), &api.FreezeRequest{Contract: "shop", Line: line, Files: servicekit.Files(sources)})
}

func tryCheck(t testing.TB, c servicekit.Client, line, sources string) (*api.CheckResponse, error) {
	return c.Check(t.Context(), &api.CheckRequest{Contract: "shop", Line: line, Files: servicekit.Files(sources)})
}

func tryApprove(t testing.TB, c servicekit.Client, line, id string) (*api.ApproveResponse, error) {
	request := &api.ApproveRequest{Contract: "shop", Line: line, FindingId: id, Reason: "Nobody sends it"}
	return c.Approve(t.Context(), request)
}

// reportOn checks sources against a line of shop.
func reportOn(t testing.TB, s *servicekit.Service, line, sources string) *api.Report {
	t.Helper()
	return succeeds(tryCheck(t, s.Admin, line, sources))(t).GetReport()
}

func worstID(r *api.Report) string { return r.GetFindings()[0].GetId() }

// approveWorst checks sources against main, and approves the first finding.
func approveWorst(t testing.TB, s *servicekit.Service, sources string) {
	t.Helper()
	succeeds(tryApprove(t, s.Admin, "main", worstID(reportOn(t, s, "main", sources))))(t)
}

func getCheck(t testing.TB, c servicekit.Client, id string) *api.GetCheckResponse {
	t.Helper()
	return succeeds(c.GetCheck(t.Context(), &api.GetCheckRequest{Id: id}))(t)
}

func checksOfShop(t testing.TB, c servicekit.Client) []*api.Check {
	t.Helper()
	return succeeds(c.ListChecks(t.Context(), &api.ListChecksRequest{Contract: "shop"}))(t).GetChecks()
}

func policyOfShop(t testing.TB, c servicekit.Client) *api.Policy {
	t.Helper()
	return succeeds(c.GetPolicy(t.Context(), &api.GetPolicyRequest{Contract: "shop"}))(t).GetPolicy()
}

func headText(t testing.TB, c servicekit.Client, line string) string {
	t.Helper()
	request := &api.GetRevisionRequest{Contract: "shop", Line: line}
	return succeeds(c.GetRevision(t.Context(), request))(t).GetFrozenText()
}

// plainHTTP is one HTTP/1 exchange, as curl would make it. Headers come in pairs.
func plainHTTP(t testing.TB, method, url, body string, headers ...string) (int, string) {
	t.Helper()
	request := succeeds(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))(t)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(succeeds(io.ReadAll(response.Body))(t))
}

func postJSON(t testing.TB, s *servicekit.Service, method, body string, headers ...string) (int, string) {
	t.Helper()
	usual := []string{"Content-Type", "application/json", "Authorization", "Bearer " + servicekit.AdminToken}
	address := s.URL + "/wirefreeze.v1.ContractService/" + method
	return plainHTTP(t, http.MethodPost, address, body, append(usual, headers...)...)
}
