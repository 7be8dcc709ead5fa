//go:build unix

package cli_test

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func serve(t *testing.T, db servicekit.Database, adminToken string, flags ...string) *process {
	t.Helper()
	p, err := startService(db, adminToken, flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	return p
}

func TestTheGeneratedTokenIsPrintedOnce(t *testing.T) {
	servicekit.EachDatabase(t, func(t *testing.T, db servicekit.Database) {
		first := serve(t, db, "")
		first.kill()
		second := serve(t, db, "")
		shown := regexp.MustCompile(`WIREFREEZE_TOKEN=(\S+)`).FindStringSubmatch(first.banner)
		if shown == nil || strings.Contains(second.banner+first.log.String(), "wf_") {
			t.Fatalf("the first run printed %q and logged %q; the second printed %q",
				first.banner, first.log, second.banner)
		}
		// With files, the command must also serve as its own parser.
		request := &api.FreezeRequest{Contract: "shop", Files: servicekit.Files("message A {}")}
		_, err := servicekit.Dial(t, second.url, shown[1]).Freeze(t.Context(), request)
		if err != nil {
			t.Error(err)
		}
	})
}

func TestKillingTheServiceLosesNoAcknowledgedFreeze(t *testing.T) {
	servicekit.EachDatabase(t, func(t *testing.T, db servicekit.Database) {
		var mu sync.Mutex
		var acknowledged []*api.FreezeResponse
		var variant atomic.Int64
		for round := 1; round <= 3; round++ {
			p := serve(t, db, servicekit.AdminToken)
			c := servicekit.Dial(t, p.url, servicekit.AdminToken)
			var clients sync.WaitGroup
			for range 8 {
				clients.Go(func() {
					for {
						reply, err := c.Freeze(t.Context(), servicekit.Variant(int(variant.Add(1))))
						if err != nil {
							return
						}
						mu.Lock()
						acknowledged = append(acknowledged, reply)
						if len(acknowledged) >= 20*round {
							p.kill()
						}
						mu.Unlock()
					}
				})
			}
			clients.Wait()
			if len(acknowledged) < 20*round {
				t.Fatalf("freezes failed before the kill:\n%s", p.log)
			}
		}
		servicekit.WantChain(t, servicekit.Dial(t, serve(t, db, "").url, servicekit.AdminToken), acknowledged)
	})
}

func TestShutdownFinishesTheCallsInProgress(t *testing.T) {
	t.Parallel()
	p := serve(t, servicekit.SQLite(t), servicekit.AdminToken)
	body, rest := io.Pipe()
	reading := make(chan struct{})
	status := make(chan string, 1)
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() { close(reading) }})
	address := p.url + "/wirefreeze.v1.ContractService/Freeze"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{
		"Content-Type":  {"application/json"},
		"Authorization": {"Bearer " + servicekit.AdminToken},
		"Expect":        {"100-continue"},
	}
	go func() { status <- statusOf(http.DefaultClient, request) }()

	<-reading
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	isShuttingDown := func() bool { return strings.Contains(p.log.String(), "shutting down") }
	servicekit.Eventually(t, "the shutdown to begin", isShuttingDown)
	_, _ = io.WriteString(rest, `{"contract": "shop", "files": [{"path": "a.proto", "text": "message A {}"}]}`)
	_ = rest.Close()
	if got, err := <-status, p.cmd.Wait(); got != "HTTP/1.1 200 OK" || err != nil {
		t.Errorf("the call got %s, and the process ended with %v:\n%s", got, err, p.log)
	}
}

func statusOf(c *http.Client, request *http.Request) string {
	response, err := c.Do(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	return response.Proto + " " + response.Status
}

func TestTLS(t *testing.T) {
	t.Parallel()
	// This server only lends its certificate for the loopback address, and a client that trusts it.
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "pair.pem")
	pair := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	pair = append(pair, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, pair, 0o600); err != nil {
		t.Fatal(err)
	}

	p := serve(t, servicekit.SQLite(t), "", "--tls-cert", file, "--tls-key", file)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, p.url+"/readyz", nil)
	request.RequestURI = ""
	if got := statusOf(lender.Client(), request); got != "HTTP/2.0 200 OK" || !strings.HasPrefix(p.url, "https://") {
		t.Errorf("%s gave %s", p.url, got)
	}
}

func TestAServiceThatIsGoneIsNoVerdict(t *testing.T) {
	p := serve(t, servicekit.SQLite(t), servicekit.AdminToken)
	p.kill()
	t.Setenv("WIREFREEZE_TOKEN", servicekit.AdminToken)
	output := run(t, 2, "check", "--server", p.url, "--contract", "shop", "../../contracts")
	if !strings.Contains(output, "cannot reach "+p.url) {
		t.Errorf("got %s", output)
	}
}
