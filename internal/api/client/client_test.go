package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestCallsBehindAProxyThatFails(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	redirect := http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP
	signIn := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }
	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	for name, c := range map[string]struct {
		// The first calls get fail, and the rest reach the service.
		fail            http.HandlerFunc
		failures, calls int32
		timeout         time.Duration
		want            string
	}{
		"a short outage": {status(http.StatusServiceUnavailable), 2, 3, time.Minute, ""},
		"a dropped call": {drop, 1, 2, time.Minute, ""},
		"a long outage":  {status(http.StatusBadGateway), 99, 4, time.Minute, "502"},
		"another site":   {status(http.StatusNotFound), 1, 1, time.Minute, "404"},
		"a redirect":     {redirect, 1, 1, time.Minute, "307"},
		"a sign-in page": {signIn, 1, 1, time.Minute, "does not answer as a wirefreeze service"},
		"no answer":      {hang, 1, 0, 100 * time.Millisecond, "--timeout allows longer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			service := servicekit.Start(t, servicekit.SQLite(t).Config())
			var calls atomic.Int32
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if calls.Add(1) <= c.failures {
					c.fail(w, r)
				} else {
					service.ServeHTTP(w, r)
				}
			}))
			defer proxy.Close()
			caller, err := client.New(proxy.URL+"/", servicekit.AdminToken, c.timeout)
			if err != nil {
				t.Fatal(err)
			}
			reply, err := client.Call(t.Context(), caller, caller.Freeze, servicekit.Variant(1))
			if reply.GetChanged() != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v and %v, want the error %q", reply, err, c.want)
			}
			if c.calls > 0 && calls.Load() != c.calls {
				t.Errorf("made %d calls, want %d", calls.Load(), c.calls)
			}
		})
	}
}

func TestOriginOfACIJob(t *testing.T) {
	const github = "GITHUB_REPOSITORY=acme/shop GITHUB_SHA=abc "
	const gitlab = "CI_PROJECT_PATH=acme/shop CI_COMMIT_SHA=abc CI_JOB_URL=https://ci.example/7 " +
		"CI_COMMIT_REF_NAME=main "
	const pullRequest = "GITHUB_REF_NAME=12/merge GITHUB_HEAD_REF=gifts "
	const run = "GITHUB_SERVER_URL=https://ci.example GITHUB_RUN_ID=7"
	for variables, want := range map[string]string{
		"":                              "   ",
		github + "GITHUB_REF_NAME=main": "acme/shop abc main ",
		github + pullRequest + run:      "acme/shop abc gifts https://ci.example/acme/shop/actions/runs/7",

		gitlab: "acme/shop abc main https://ci.example/7",
		gitlab + "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=gifts": "acme/shop abc gifts https://ci.example/7",
	} {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(variables) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		if got := spell(client.Origin(func(name string) string { return env[name] })); got != want {
			t.Errorf("%s: got %q, want %q", variables, got, want)
		}
	}
}

func spell(o *api.Origin) string {
	return strings.Join([]string{o.GetRepository(), o.GetCommit(), o.GetBranch(), o.GetCiUrl()}, " ")
}
