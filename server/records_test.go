package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
	"github.com/wirefreeze/wirefreeze/server"
)

// allPages follows a list to its end.
func allPages[Reply interface{ GetNextPageToken() string }, T any](t *testing.T, records func(Reply) []T, list func(token string) (Reply, error)) (all []T) {
	t.Helper()
	for token := ""; ; {
		reply := succeeds(list(token))(t)
		if all, token = append(all, records(reply)...), reply.GetNextPageToken(); token == "" {
			return all
		}
	}
}

func wantKeys[T any, K comparable](t *testing.T, records []T, key func(T) K, want ...K) {
	t.Helper()
	var got []K
	for _, record := range records {
		got = append(got, key(record))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestListsComeInPages(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		ctx := t.Context()
		var checks []string
		for _, line := range []string{"main", "a", "b"} {
			succeeds(tryFreeze(t, s.Admin, line, map[bool]string{true: orderFirst, false: orderAdded}[line == "main"]))(t)
			check := succeeds(tryCheck(t, s.Admin, line, orderBroken))(t)
			succeeds(tryApprove(t, s.Admin, line, check.GetReport().GetFindings()[0].GetId()))(t)
			checks = slices.Insert(checks, 0, check.GetCheck().GetId())
		}
		wantKeys(t, allPages(t, (*api.ListLinesResponse).GetLines, func(token string) (*api.ListLinesResponse, error) {
			return s.Admin.ListLines(ctx, &api.ListLinesRequest{Contract: "shop", PageSize: 2, PageToken: token})
		}), (*api.Line).GetName, "a", "b", "main")
		wantKeys(t, allPages(t, (*api.ListRevisionsResponse).GetRevisions, func(token string) (*api.ListRevisionsResponse, error) {
			return s.Admin.ListRevisions(ctx, &api.ListRevisionsRequest{Contract: "shop", PageSize: 2, PageToken: token})
		}), (*api.Revision).GetNumber, 3, 2, 1)
		wantKeys(t, allPages(t, (*api.ListChecksResponse).GetChecks, func(token string) (*api.ListChecksResponse, error) {
			return s.Admin.ListChecks(ctx, &api.ListChecksRequest{Contract: "shop", PageSize: 1, PageToken: token})
		}), (*api.Check).GetId, checks...)
		wantKeys(t, allPages(t, (*api.ListApprovalsResponse).GetApprovals, func(token string) (*api.ListApprovalsResponse, error) {
			return s.Admin.ListApprovals(ctx, &api.ListApprovalsRequest{Contract: "shop", PageSize: 2, PageToken: token})
		}), (*api.Approval).GetLine, "b", "a", "main")
		wantKeys(t, succeeds(s.Admin.ListChecks(ctx, &api.ListChecksRequest{Contract: "shop", Line: "a", PageSize: -1}))(t).GetChecks(), (*api.Check).GetId, checks[1])
		wantCode(t, errorOf(s.Admin.ListChecks(ctx, &api.ListChecksRequest{Contract: "shop", PageToken: "x"})), connect.CodeInvalidArgument, "page token")
	})
}

func TestPagesSkipHiddenContracts(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		for _, name := range []string{"ahidden", "bseen", "chidden", "dhidden", "eseen", "fseen", "ghidden"} {
			s.Freeze(t, name, orderFirst)
		}
		c := s.Client(t, "reader", api.Role_ROLE_READ, "*seen")
		wantKeys(t, allPages(t, (*api.ListContractsResponse).GetContracts, func(token string) (*api.ListContractsResponse, error) {
			reply, err := c.ListContracts(t.Context(), &api.ListContractsRequest{PageSize: 2, PageToken: token})
			if len(reply.GetContracts()) > 2 || strings.Contains(reply.String(), "hidden") {
				t.Errorf("got the page %v", reply)
			}
			return reply, err
		}), (*api.Contract).GetName, "bseen", "eseen", "fseen")
	})
}

func TestRetentionDeletesChecksAndKeepsApprovals(t *testing.T) {
	servicekit.EachDatabase(t, func(t *testing.T, db servicekit.Database) {
		s := servicekit.Start(t, db.Config())
		s.Freeze(t, "shop", orderFirst)
		check := s.Check(t, "shop", orderBroken)
		succeeds(tryApprove(t, s.Admin, "", check.GetReport().GetFindings()[0].GetId()))(t)
		config := db.Config()
		config.KeepChecks = 20 * time.Millisecond
		servicekit.Start(t, config)
		servicekit.Eventually(t, "the check to go", func() bool {
			return connect.CodeOf(errorOf(s.Admin.GetCheck(t.Context(), &api.GetCheckRequest{Id: check.GetCheck().GetId()}))) == connect.CodeNotFound
		})
		wantFindings(t, s.Freeze(t, "shop", orderBroken).GetReport(), api.Outcome_OUTCOME_PASSED, "field-type-changed accepted")
	})
}

func TestHealthAndMetrics(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		s.Check(t, "shop", orderBroken)
		wantCode(t, errorOf(tryCheck(t, s.Admin, "other", orderFirst)), connect.CodeNotFound, "")
		const check = `procedure="/wirefreeze.v1.ContractService/Check"`
		for path, wanted := range map[string][]string{
			"/healthz": {"ok"}, "/readyz": {"ok"},
			"/metrics": {
				`wirefreeze_checks_total{outcome="failed"} 1`, "wirefreeze_revisions_total 1",
				fmt.Sprintf(`wirefreeze_calls_total{code="not_found",%s} 1`, check), fmt.Sprintf("wirefreeze_call_seconds_count{%s} 2", check),
			},
		} {
			status, text := plainHTTP(t, http.MethodGet, s.URL+path, "")
			for _, want := range wanted {
				if status != http.StatusOK || !strings.Contains(text, want+"\n") {
					t.Errorf("%s gave %d without %s", path, status, want)
				}
			}
		}
	})
}

func TestLinksStartWithThePublicURL(t *testing.T) {
	t.Parallel()
	config := servicekit.SQLite(t).Config()
	config.PublicURL = "https://wire.example/"
	if link := servicekit.Start(t, config).Freeze(t, "shop", orderFirst).GetReportUrl(); !strings.HasPrefix(link, config.PublicURL) || strings.Count(link, "//") != 1 {
		t.Errorf("got the link %s", link)
	}
	config.PublicURL = "wire.example"
	if _, err := server.New(t.Context(), config); err == nil {
		t.Error("a public URL without a scheme was taken")
	}
}
