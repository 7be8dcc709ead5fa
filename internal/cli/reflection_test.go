package cli_test

import (
	"bytes"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

const servedShop = `syntax = "proto2"; package shop.v1;
service Shop { rpc Get(Order) returns (Order); rpc Cancel(Cancellation) returns (Order); }
message Order { optional int32 total = 1; extensions 100 to 199; }
message Cancellation { optional string why = 1; }
message OrderPlaced { optional Order order = 1; }
`

const giftExtension = `
-- gift.proto --
syntax = "proto2"; package shop.v1; import "shop.proto"; extend Order { optional bool gift = 100; }
`

func sourceFolder(t *testing.T, sources string) string {
	return testkit.Extract(t, txtar.Parse([]byte("-- shop.proto --\n"+sources)))
}

func liveServer(t *testing.T, sources string, version testkit.Reflection, options ...grpc.ServerOption) string {
	dir := sourceFolder(t, sources)
	set, _ := testkit.Reference(t, dir, testkit.ProtoFiles(t, dir))
	return testkit.Serve(t, set, version, options...)
}

// wantRun runs the command in a folder, and looks for each text in its output;
// or for its absence, after a "!".
func wantRun(t *testing.T, dir string, code int, args []string, texts ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "wirefreeze", args...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v: exit code %d, want %d\n%s", args, cmd.ProcessState.ExitCode(), code, out)
	}
	for _, text := range texts {
		if wanted, absent := strings.CutPrefix(text, "!"); bytes.Contains(out, []byte(wanted)) == absent {
			t.Errorf("%v: want %q in\n%s", args, text, out)
		}
	}
}

func TestALiveServerIsHeldToTheContract(t *testing.T) {
	for _, version := range []testkit.Reflection{testkit.ReflectionV1, testkit.ReflectionV1Alpha} {
		dir := sourceFolder(t, servedShop+giftExtension)
		live := func(sources string) string { return "grpc://" + liveServer(t, sources, version) }
		wantRun(t, dir, 0, []string{"freeze"})

		// The event, and an extension that is not linked in, are out of its sight.
		same := live(servedShop)
		wantRun(t, dir, 0, []string{"check", same}, "matches the frozen contract")
		wantRun(t, dir, 0, []string{"freeze", same}, "Nothing to freeze")
		wantRun(t, dir, 0, []string{"diff", same, ".", "--fail-on", "any"})
		wantRun(t, dir, 0, []string{"show", live(servedShop + giftExtension)}, "rpc Shop.Get", "[shop.v1.gift]", "!OrderPlaced", "!grpc.reflection")

		wantRun(t, dir, 1, []string{"check", live(strings.Replace(servedShop, "int32", "sint32", 1))}, "Order.total changed", "1 breaking change.")
		wantRun(t, dir, 1, []string{"check", live(servedShop + strings.Replace(giftExtension, "bool", "string", 1))}, "shop.v1.gift changed")
		lacking := live(strings.Replace(servedShop, "rpc Cancel(Cancellation) returns (Order);", "", 1))
		wantRun(t, dir, 1, []string{"check", lacking}, "Shop.Cancel was removed", "1 breaking change.")
		wantRun(t, dir, 1, []string{"diff", same, lacking}, "1 breaking change.")
		wantRun(t, dir, 0, []string{"freeze", lacking, "--accept", "all", "--reason", "unused"})
		wantRun(t, dir, 0, []string{"show", "frozen"}, "retired-rpc Shop.Cancel", "message Cancellation", "message OrderPlaced", "[shop.v1.gift]")
	}
}

func TestOurOwnServiceKeepsItsContract(t *testing.T) {
	s := servicekit.Start(t, servicekit.SQLite(t).Config())
	address := strings.Replace(s.URL, "http", "grpc", 1)
	wantRun(t, testkit.Root(), 0, []string{"check", address}, "matches the frozen contract")

	// A service gets the same allowance for what reflection cannot show.
	t.Setenv("WIREFREEZE_TOKEN", servicekit.AdminToken)
	remote := []string{"--server", s.URL, "--contract", "self"}
	wantRun(t, testkit.Root(), 0, append([]string{"freeze"}, remote...))
	wantRun(t, testkit.Root(), 0, append([]string{"freeze", address}, remote...), "Nothing to freeze")
}

func TestHealthCountsOnlyOnceItIsFrozen(t *testing.T) {
	const health = "\n-- health.proto --\n" + `syntax = "proto3"; package grpc.health.v1; message Ping {} service Health { rpc Check(Ping) returns (Ping); }`
	with, without := "grpc://"+liveServer(t, servedShop+health, testkit.ReflectionV1), "grpc://"+liveServer(t, servedShop, testkit.ReflectionV1)
	dir := sourceFolder(t, servedShop)
	wantRun(t, dir, 0, []string{"freeze"})
	wantRun(t, dir, 0, []string{"check", with})

	dir = sourceFolder(t, servedShop+health)
	wantRun(t, dir, 0, []string{"freeze"})
	wantRun(t, dir, 0, []string{"check", with})
	wantRun(t, dir, 1, []string{"check", without}, "Health.Check was removed")
}

func TestAServerThatCannotBeReadIsAnError(t *testing.T) {
	dir := t.TempDir()
	wantRun(t, dir, 2, []string{"show", "grpc://" + liveServer(t, servedShop, 0)}, "does not offer gRPC reflection")
	wantRun(t, dir, 2, []string{"show", "grpc://" + liveServer(t, `syntax = "proto3"; message M {}`, testkit.ReflectionV1)}, "no definitions")
	wantRun(t, dir, 2, []string{"show", "grpc://localhost"}, "grpc://HOST:PORT")

	// httptest has a certificate for 127.0.0.1.
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	wantRun(t, dir, 2, []string{"show", "grpc://" + certified.Listener.Addr().String()}, "cannot reach the server")
	guarded := liveServer(t, servedShop, testkit.ReflectionV1, grpc.Creds(credentials.NewServerTLSFromCert(&certified.TLS.Certificates[0])),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
			if strings.Join(metadata.ValueFromIncomingContext(stream.Context(), "authorization"), "") != "Bearer key" {
				return status.Error(codes.Unauthenticated, "no key")
			}
			return next(server, stream)
		}))
	wantRun(t, dir, 2, []string{"show", "grpcs://" + guarded}, "certificate")
	roots := filepath.Join(dir, "roots.pem")
	if err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots)
	wantRun(t, dir, 2, []string{"show", "grpcs://" + guarded}, "--header")
	wantRun(t, dir, 0, []string{"show", "grpcs://" + guarded, "--header", "Authorization: Bearer key"}, "rpc Shop.Get")
}
