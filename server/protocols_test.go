package server_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"connectrpc.com/grpcreflect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1/wirefreezev1connect"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestJSONAsCurlSendsIt(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		body := func(sources string) string {
			return fmt.Sprintf(`{"contract": "shop", "files": [{"path": "shop.proto", "text": %q}]}`, sources)
		}
		for _, step := range []struct {
			method, body string
			status       int
			text         string
		}{
			{"Check", body(orderFirst), http.StatusNotFound, "there is no contract shop"},
			{"Freeze", body(orderFirst), http.StatusOK, `"changed"`},
			{"Freeze", body(orderBroken), http.StatusBadRequest, "failed_precondition"},
			{"Check", `{"contract": "shop", "lien": "v2"}`, http.StatusBadRequest, "lien"},
			{"Check", `{"contract": `, http.StatusBadRequest, "invalid_argument"},
		} {
			if status, text := postJSON(t, s, step.method, step.body); status != step.status || !strings.Contains(text, step.text) {
				t.Errorf("%s %s: got %d %s", step.method, step.body, status, text)
			}
		}
		for sources, want := range map[string]bool{orderAdded: true, orderBroken: false} {
			var reply struct {
				Passed    *bool
				ReportURL string `json:"reportUrl"`
				Report    struct {
					Findings []struct{ ID, Subject string }
				}
			}
			_, text := postJSON(t, s, "Check", body(sources))
			if err := json.Unmarshal([]byte(text), &reply); err != nil || reply.Passed == nil || *reply.Passed != want ||
				!strings.HasPrefix(reply.ReportURL, s.URL+"/") || len(reply.Report.Findings) != 1 || len(reply.Report.Findings[0].ID) != 8 {
				t.Errorf("want passed to be %t, with a link and a finding; got %s: %v", want, text, err)
			}
		}
	})
}

func TestEveryProtocol(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		for name, option := range map[string]connecthttp.Option{
			"connect": connecthttp.WithSendGzip(), "json": connecthttp.WithProtoJSON(), "grpc": connecthttp.WithGRPC(), "grpc-web": connecthttp.WithGRPCWeb(),
		} {
			t.Run(name, func(t *testing.T) {
				c := servicekit.Dial(t, s.URL, servicekit.AdminToken, option)
				wantFindings(t, succeeds(tryCheck(t, c, "", orderBroken))(t).GetReport(), api.Outcome_OUTCOME_FAILED, "field-type-changed fails")
				wantCode(t, errorOf(tryCheck(t, servicekit.Dial(t, s.URL, "wrong", option), "", orderFirst)), connect.CodeUnauthenticated, "unknown")

				refused, ok := errors.AsType[*connect.Error](errorOf(tryFreeze(t, c, "", orderBroken)))
				if !ok || len(refused.Details()) != 1 {
					t.Fatalf("got %v, want a refusal with a detail", refused)
				}
				detail := succeeds(connectproto.UnmarshalErrorDetail(refused.Details()[0]))(t).(*api.FreezeRefusal)
				kept := succeeds(c.GetCheck(t.Context(), &api.GetCheckRequest{Id: detail.GetCheckId()}))(t)
				wantFindings(t, kept.GetReport(), api.Outcome_OUTCOME_FAILED, "field-type-changed fails")
			})
		}
	})
}

func TestReflectionNeedsNoToken(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		stream := grpcreflect.NewClient(servicekit.Connect(t, s.URL, "none", connecthttp.WithGRPC())).NewStream(t.Context())
		defer func() { _ = stream.Close() }()
		if services := succeeds(stream.ListServices())(t); !slices.Contains(services, wirefreezev1connect.ContractServiceName) {
			t.Errorf("got the services %v", services)
		}
		if files := succeeds(stream.FileContainingSymbol(wirefreezev1connect.ContractServiceName))(t); files[0].GetName() != "wirefreeze/v1/service.proto" {
			t.Errorf("the service is said to be in %s", files[0].GetName())
		}
	})
}
