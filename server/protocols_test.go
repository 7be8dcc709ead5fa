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
			status, text := postJSON(t, s, step.method, step.body)
			if status != step.status || !strings.Contains(text, step.text) {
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
			err := json.Unmarshal([]byte(text), &reply)
			hasAnswer := reply.Passed != nil && *reply.Passed == want
			hasLink := strings.HasPrefix(reply.ReportURL, s.URL+"/")
			hasFinding := len(reply.Report.Findings) == 1 && len(reply.Report.Findings[0].ID) == 8
			if err != nil || !hasAnswer || !hasLink || !hasFinding {
				t.Errorf("want passed to be %t, with a link and a finding; got %s: %v", want, text, err)
			}
		}
	})
}

func TestEveryProtocol(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", orderFirst)
		for name, option := range map[string]connecthttp.Option{
			"connect":  connecthttp.WithSendGzip(),
			"json":     connecthttp.WithProtoJSON(),
			"grpc":     connecthttp.WithGRPC(),
			"grpc-web": connecthttp.WithGRPCWeb(),
		} {
			t.Run(name, func(t *testing.T) {
				c := servicekit.Dial(t, s.URL, servicekit.AdminToken, option)
				check := succeeds(tryCheck(t, c, "", orderBroken))(t)
				wantFindings(t, check.GetReport(), failed, "field-type-changed fails")
				_, err := tryCheck(t, servicekit.Dial(t, s.URL, "wrong", option), "", orderFirst)
				wantCode(t, err, connect.CodeUnauthenticated, "unknown")

				refused, ok := errors.AsType[*connect.Error](errorOf(tryFreeze(t, c, "", orderBroken)))
				if !ok || len(refused.Details()) != 1 {
					t.Fatalf("got %v, want a refusal with a detail", refused)
				}
				detail := succeeds(connectproto.UnmarshalErrorDetail(refused.Details()[0]))(t).(*api.FreezeRefusal)
				kept := getCheck(t, c, detail.GetCheckId())
				wantFindings(t, kept.GetReport(), failed, "field-type-changed fails")
			})
		}
	})
}

func TestReflectionNeedsNoToken(t *testing.T) {
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		stranger := servicekit.Connect(t, s.URL, "none", connecthttp.WithGRPC())
		stream := grpcreflect.NewClient(stranger).NewStream(t.Context())
		defer func() { _ = stream.Close() }()
		services := succeeds(stream.ListServices())(t)
		if !slices.Contains(services, wirefreezev1connect.ContractServiceName) {
			t.Errorf("got the services %v", services)
		}
		files := succeeds(stream.FileContainingSymbol(wirefreezev1connect.ContractServiceName))(t)
		if files[0].GetName() != "wirefreeze/v1/service.proto" {
			t.Errorf("the service is said to be in %s", files[0].GetName())
		}
	})
}
