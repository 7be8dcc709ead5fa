// Package servicekit runs real services for tests, on both databases. A package
// that uploads sources must call Main from its TestMain.
package servicekit

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wirefreeze/wirefreeze/internal/api/client"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1/wirefreezev1connect"
	"github.com/wirefreeze/wirefreeze/server"
)

// AdminToken is the secret of the token "admin" in Database.Config.
const AdminToken = "wf_the_admin_token_of_the_tests"

// Main runs the tests, or a parser if a server under test started this process.
// The argument must tell, since a parser gets no environment.
func Main(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != server.ParserCommand {
		os.Exit(m.Run())
	}
	if server.RunParser(os.Stdin, os.Stdout) != nil {
		os.Exit(1)
	}
}

// Client calls the API once, without retries.
type Client = wirefreezev1connect.ContractServiceClient

// Service is a server on a loopback port.
type Service struct {
	*server.Server
	URL string
	// Admin has AdminToken.
	Admin Client
	Log   *Log
}

// Start runs a server until the test ends.
func Start(t testing.TB, config server.Config) *Service {
	t.Helper()
	log := &Log{}
	config.Logger = slog.New(slog.NewJSONHandler(log, nil))
	handler, err := server.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewUnstartedServer(nil)
	web.Config = server.NewHTTPServer(config.Logger)
	web.Config.Handler = handler
	web.Start()
	t.Cleanup(func() {
		web.Close()
		if err := handler.Close(); err != nil {
			t.Error(err)
		}
		for line := range strings.Lines(log.String()) {
			if t.Failed() && strings.Contains(line, `"level":"ERROR"`) {
				t.Log(line)
			}
		}
	})
	return &Service{Server: handler, URL: web.URL, Admin: Dial(t, web.URL, AdminToken), Log: log}
}

// Each runs a test, in parallel, against a new service on each database.
func Each(t *testing.T, test func(*testing.T, *Service)) {
	t.Helper()
	EachDatabase(t, func(t *testing.T, db Database) { test(t, Start(t, db.Config())) })
}

// Token creates a token and returns its secret. Without patterns it is for
// every contract.
func (s *Service) Token(t testing.TB, name string, role api.Role, patterns ...string) string {
	t.Helper()
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	request := &api.CreateTokenRequest{Name: name, Role: role, Contracts: patterns}
	reply, err := s.Admin.CreateToken(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply.GetSecret()
}

// Client returns a client with a new token; see Token.
func (s *Service) Client(t testing.TB, name string, role api.Role, patterns ...string) Client {
	t.Helper()
	return Dial(t, s.URL, s.Token(t, name, role, patterns...))
}

// Dial returns a client of the service at a URL.
func Dial(t testing.TB, url, secret string, options ...connecthttp.Option) Client {
	return wirefreezev1connect.NewContractServiceClient(Connect(t, url, secret, options...))
}

// Connect is Dial for any procedure. It speaks HTTP/2, which all three protocols accept.
func Connect(t testing.TB, url, secret string, options ...connecthttp.Option) *connect.Client {
	transport := &http.Transport{Protocols: &http.Protocols{}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	t.Cleanup(transport.CloseIdleConnections)
	options = append([]connecthttp.Option{connecthttp.WithReadMaxBytes(1 << 29)}, options...)
	return connect.NewClient(connecthttp.NewTransport(&http.Client{Transport: transport}, url, options...),
		client.Bearer(secret))
}

// Files returns the files of a txtar archive, or else text as the one file shop.proto.
func Files(text string) (files []*api.SourceFile) {
	if !strings.Contains("\n"+text, "\n-- ") {
		return []*api.SourceFile{{Path: "shop.proto", Text: text}}
	}
	for _, f := range txtar.Parse([]byte(text)).Files {
		files = append(files, &api.SourceFile{Path: f.Name, Text: string(f.Data)})
	}
	return files
}

// Freeze freezes sources, as Files reads them, on main. It must succeed.
func (s *Service) Freeze(t testing.TB, contract, sources string) *api.FreezeResponse {
	t.Helper()
	reply, err := s.Admin.Freeze(t.Context(), &api.FreezeRequest{Contract: contract, Files: Files(sources)})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// Check checks sources, as Files reads them, against main. They need not pass.
func (s *Service) Check(t testing.TB, contract, sources string) *api.CheckResponse {
	t.Helper()
	reply, err := s.Admin.Check(t.Context(), &api.CheckRequest{Contract: contract, Files: Files(sources)})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// Eventually waits for a condition. Its limit only ends a test that has failed.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// Log is text that may be read while it is written.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
