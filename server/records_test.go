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

type pagedReply interface{ GetNextPageToken() string }

// allPages follows a list to its end.
func allPages[Reply pagedReply, T any](t *testing.T, records func(Reply) []T, list func(string) (Reply, error)) []T {
	t.Helper()
	var all []T
	token := ""
	for {
		reply := succeeds(list(token))(t)
		all = append(all, records(reply)...)
		token = reply.GetNextPageToken()
		if token == "" {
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
			sources := orderAdded
			if line == "main" {
				sources = orderFirst
			}
			succeeds(tryFreeze(t, s.Admin, line, sources))(t)
			check := succeeds(tryCheck(t, s.Admin, line, orderBroken))(t)
			succeeds(tryApprove(t, s.Admin, line, check.GetReport().GetFindings()[0].GetId()))(t)
			checks = slices.Insert(checks, 0, check.GetCheck().GetId())
		}
		listLines := func(token string) (*api.ListLinesResponse, error) {
			return s.Admin.ListLines(ctx, &api.ListLinesRequest{Contract: "shop", PageSize: 2, PageToken: token})
		}
		lines := allPages(t, (*api.ListLinesResponse).GetLines, listLines)
		wantKeys(t, lines, (*api.Line).GetName, "a", "b", "main")
		listRevisions := func(token string) (*api.ListRevisionsResponse, error) {
			request := &api.ListRevisionsRequest{Contract: "shop", PageSize: 2, PageToken: token}
			return s.Admin.ListRevisions(ctx, request)
		}
		revisions := allPages(t, (*api.ListRevisionsResponse).GetRevisions, listRevisions)
		wantKeys(t, revisions, (*api.Revision).GetNumber, 3, 2, 1)
		listChecks := func(token string) (*api.ListChecksResponse, error) {
			return s.Admin.ListChecks(ctx, &api.ListChecksRequest{Contract: "shop", PageSize: 1, PageToken: token})
		}
		listed := allPages(t, (*api.ListChecksResponse).GetChecks, listChecks)
		wantKeys(t, listed, (*api.Check).GetId, checks...)
		listApprovals := func(token string) (*api.ListApprovalsResponse, error) {
			request := &api.ListApprovalsRequest{Contract: "shop", PageSize: 2, PageToken: token}
			return s.Admin.ListApprovals(ctx, request)
		}
		approvals := allPages(t, (*api.ListApprovalsResponse).GetApprovals, listApprovals)
		wantKeys(t, approvals, (*api.Approval).GetLine, "b", "a", "main")
		onA := succeeds(s.Admin.ListChecks(ctx, &api.ListChecksRequest{Contract: "shop", Line: "a", PageSize: -1}))(t)
		wantKeys(t, onA.GetChecks(), (*api.Check).GetId, checks[1])
		_, err := s.Admin.ListChecks(ctx, &api.ListChecksRequest{Contract: "shop", PageToken: "x"})
		wantCode(t, err, connect.CodeInvalidArgument, "page token")
	})
}

func TestPagesSkipHiddenContracts(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		for _, name := range []string{"ahidden", "bseen", "chidden", "dhidden", "eseen", "fseen", "ghidden"} {
			s.Freeze(t, name, orderFirst)
		}
		c := s.Client(t, "reader", api.Role_ROLE_READ, "*seen")
		listContracts := func(token string) (*api.ListContractsResponse, error) {
			reply, err := c.ListContracts(t.Context(), &api.ListContractsRequest{PageSize: 2, PageToken: token})
			if len(reply.GetContracts()) > 2 || strings.Contains(reply.String(), "hidden") {
				t.Errorf("got the page %v", reply)
			}
			return reply, err
		}
		contracts := allPages(t, (*api.ListContractsResponse).GetContracts, listContracts)
		wantKeys(t, contracts, (*api.Contract).GetName, "bseen", "eseen", "fseen")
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
			_, err := s.Admin.GetCheck(t.Context(), &api.GetCheckRequest{Id: check.GetCheck().GetId()})
			return connect.CodeOf(err) == connect.CodeNotFound
		})
		wantFindings(t, s.Freeze(t, "shop", orderBroken).GetReport(), passed, "field-type-changed accepted")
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
				`wirefreeze_checks_total{outcome="failed"} 1`,
				"wirefreeze_revisions_total 1",
				fmt.Sprintf(`wirefreeze_calls_total{code="not_found",%s} 1`, check),
				fmt.Sprintf("wirefreeze_call_seconds_count{%s} 2", check),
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
	link := servicekit.Start(t, config).Freeze(t, "shop", orderFirst).GetReportUrl()
	if !strings.HasPrefix(link, config.PublicURL) || strings.Count(link, "//") != 1 {
		t.Errorf("got the link %s", link)
	}
	config.PublicURL = "wire.example"
	if _, err := server.New(t.Context(), config); err == nil {
		t.Error("a public URL without a scheme was taken")
	}
}
