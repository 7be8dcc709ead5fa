package server_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime/debug"
	"testing"

	"connectrpc.com/connect/v2"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
	"github.com/wirefreeze/wirefreeze/server"
)

// tripwire is the context of a request. When the code of one package asks whether it
// has ended, it has the client cancel, and waits for that to arrive. So the call is
// cancelled in the middle of that package's work, and only if it was given the context.
type tripwire struct {
	context.Context
	pkg          string
	cancelClient func()
}

func (w tripwire) Err() error {
	if bytes.Contains(debug.Stack(), []byte("/internal/"+w.pkg+".")) {
		w.cancelClient()
		<-w.Done()
	}
	return w.Context.Err()
}

// cancelledIn returns a client whose call under ctx is cancelled while a package works on it.
func cancelledIn(t *testing.T, s *servicekit.Service, pkg string) (context.Context, servicekit.Client) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	front := httptest.NewUnstartedServer(nil)
	front.Config = server.NewHTTPServer(slog.New(slog.DiscardHandler))
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.ServeHTTP(w, r.WithContext(tripwire{r.Context(), pkg, cancel}))
	})
	front.Start()
	t.Cleanup(front.Close)
	return ctx, servicekit.Dial(t, front.URL, servicekit.AdminToken)
}

// loggedCode waits for the server to end a call, and returns the code of the first
// that it logs after an offset in the log.
func loggedCode(t *testing.T, s *servicekit.Service, offset int, method string) string {
	t.Helper()
	line := regexp.MustCompile(`/` + method + `",.*"code":"(\w+)"`)
	var match []string
	servicekit.Eventually(t, "the call to end", func() bool {
		match = line.FindStringSubmatch(s.Log.String()[offset:])
		return match != nil
	})
	return match[1]
}

func TestACancelledCallStopsAndStoresNothing(t *testing.T) {
	before := shopWith("int32", "int32")
	after := shopWith("sint32", "int32")
	calls := map[string]func(context.Context, servicekit.Client) error{
		"Check": func(ctx context.Context, c servicekit.Client) error {
			return errorOf(c.Check(ctx, &api.CheckRequest{Contract: "shop", Files: after}))
		},
		"Freeze": func(ctx context.Context, c servicekit.Client) error {
			return errorOf(c.Freeze(ctx, &api.FreezeRequest{Contract: "shop", Files: after}))
		},
		"Compare": func(ctx context.Context, c servicekit.Client) error {
			request := &api.CompareRequest{Old: &api.Side{Files: before}, New: &api.Side{Files: after}}
			return errorOf(c.Compare(ctx, request))
		},
		"CanDeploy": func(ctx context.Context, c servicekit.Client) error {
			request := &api.CanDeployRequest{Contract: "shop", Application: inProd("web", asClient, ""), Files: after}
			return errorOf(c.CanDeploy(ctx, request))
		},
	}
	servicekit.Each(t, func(t *testing.T, s *servicekit.Service) {
		s.Freeze(t, "shop", before[0].GetText())
		record(t, s.Admin, inProd("api", asServer, ""), false, before)
		frozen := headText(t, s.Admin, "main")
		for method, call := range calls {
			for _, pkg := range []string{"compat", "witness"} {
				offset := len(s.Log.String())
				if err := call(cancelledIn(t, s, pkg)); connect.CodeOf(err) != connect.CodeCanceled {
					t.Errorf("%s, cancelled in %s, gave the client %v", method, pkg, err)
				}
				if code := loggedCode(t, s, offset, method); code != "canceled" {
					t.Errorf("%s, cancelled in %s, is logged as %s", method, pkg, code)
				}
			}
		}
		if checks := checksOfShop(t, s.Admin); len(checks) != 0 {
			t.Errorf("stored the checks %v", checks)
		}
		if head := headText(t, s.Admin, "main"); head != frozen {
			t.Errorf("the head has become:\n%s", head)
		}
	})
}
