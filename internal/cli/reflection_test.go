package cli_test

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

const giftExtension = `
-- gift.proto --
syntax = "proto2"; package shop.v1; import "shop.proto"; extend Order { optional bool gift = 100; }
`

// liveServer starts a gRPC server for the sources, and returns its host and port.
func liveServer(t *testing.T, sources string, version testkit.Reflection, options ...grpc.ServerOption) string {
	dir := sourceFolder(t, sources)
	set, _ := testkit.Reference(t, dir, testkit.ProtoFiles(t, dir))
	return testkit.Serve(t, set, version, options...)
}

func TestALiveServerIsHeldToTheContract(t *testing.T) {
	for _, version := range []testkit.Reflection{testkit.ReflectionV1, testkit.ReflectionV1Alpha} {
		dir := sourceFolder(t, servedShop+giftExtension)
		live := func(sources string) string { return "grpc://" + liveServer(t, sources, version) }
		wantRun(t, dir, 0, []string{"freeze"})

		// Reflection shows neither OrderPlaced, which no rpc uses, nor an extension
		// that the server was built without. Neither counts as removed.
		same := live(servedShop)
		wantRun(t, dir, 0, []string{"check", same}, "matches the frozen contract")
		wantRun(t, dir, 0, []string{"freeze", same}, "Nothing to freeze")
		wantRun(t, dir, 0, []string{"diff", same, ".", "--fail-on", "any"})

		extended := live(servedShop + giftExtension)
		wantRun(t, dir, 0, []string{"show", extended},
			"rpc Shop.Get", "[shop.v1.gift]", "!OrderPlaced", "!grpc.reflection")

		changedField := live(strings.Replace(servedShop, "int32", "sint32", 1))
		wantRun(t, dir, 1, []string{"check", changedField}, "Order.total changed", "1 breaking change.")

		changedExtension := live(servedShop + strings.Replace(giftExtension, "bool", "string", 1))
		wantRun(t, dir, 1, []string{"check", changedExtension}, "shop.v1.gift changed")

		lacking := live(strings.Replace(servedShop, "rpc Cancel(Cancellation) returns (Order);", "", 1))
		wantRun(t, dir, 1, []string{"check", lacking}, "Shop.Cancel was removed", "1 breaking change.")
		wantRun(t, dir, 1, []string{"diff", same, lacking}, "1 breaking change.")
		wantRun(t, dir, 0, []string{"freeze", lacking, "--accept", "all", "--reason", "unused"})
		wantRun(t, dir, 0, []string{"show", "frozen"},
			"retired-rpc Shop.Cancel", "message Cancellation", "message OrderPlaced", "[shop.v1.gift]")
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
	const health = `
-- health.proto --
syntax = "proto3"; package grpc.health.v1; message Ping {} service Health { rpc Check(Ping) returns (Ping); }`
	with := "grpc://" + liveServer(t, servedShop+health, testkit.ReflectionV1)
	without := "grpc://" + liveServer(t, servedShop, testkit.ReflectionV1)

	dir := sourceFolder(t, servedShop)
	wantRun(t, dir, 0, []string{"freeze"})
	wantRun(t, dir, 0, []string{"check", with})

	dir = sourceFolder(t, servedShop+health)
	wantRun(t, dir, 0, []string{"freeze"})
	wantRun(t, dir, 0, []string{"check", with})
	wantRun(t, dir, 1, []string{"check", without}, "Health.Check was removed")
}

func TestAServerThatHasLostItsLastRPC(t *testing.T) {
	const header = `syntax = "proto3"; package p; import "google/protobuf/empty.proto"; `
	dir := sourceFolder(t, header+"service S { rpc Ping(google.protobuf.Empty) returns (google.protobuf.Empty); }")
	wantRun(t, dir, 0, []string{"freeze"})
	emptied := liveServer(t, `syntax = "proto3"; package p; service S {}`, testkit.ReflectionV1)
	wantRun(t, dir, 1, []string{"check", "grpc://" + emptied}, "p.S.Ping was removed")
	unrelated := liveServer(t, `syntax = "proto3"; package q; service S {}`, testkit.ReflectionV1)
	wantRun(t, dir, 2, []string{"check", "grpc://" + unrelated}, "no definitions")
}

func TestAServerThatCannotBeReadIsAnError(t *testing.T) {
	dir := t.TempDir()
	withoutReflection := liveServer(t, servedShop, 0)
	wantRun(t, dir, 2, []string{"show", "grpc://" + withoutReflection}, "does not offer gRPC reflection")
	withoutServices := liveServer(t, `syntax = "proto3"; message M {}`, testkit.ReflectionV1)
	wantRun(t, dir, 2, []string{"show", "grpc://" + withoutServices}, "no definitions")
	wantRun(t, dir, 2, []string{"show", "grpc://localhost"}, "grpc://HOST:PORT")

	// This server leaves behind a closed port, and a certificate for 127.0.0.1.
	closed := httptest.NewTLSServer(nil)
	closed.Close()
	wantRun(t, dir, 2, []string{"show", "grpc://" + closed.Listener.Addr().String()}, "cannot reach the server")

	withTLS := grpc.Creds(credentials.NewServerTLSFromCert(&closed.TLS.Certificates[0]))
	guarded := "grpcs://" + liveServer(t, servedShop, testkit.ReflectionV1, withTLS, grpc.StreamInterceptor(requireKey))
	wantRun(t, dir, 2, []string{"show", guarded}, "certificate")
	trustCertificate(t, closed.Certificate())
	wantRun(t, dir, 2, []string{"show", guarded}, "--header")
	wantRun(t, dir, 0, []string{"show", guarded, "--header", "Authorization: Bearer key"}, "rpc Shop.Get")
}

func requireKey(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	authorization := metadata.ValueFromIncomingContext(stream.Context(), "authorization")
	if strings.Join(authorization, "") != "Bearer key" {
		return status.Error(codes.Unauthenticated, "no key")
	}
	return next(server, stream)
}

// trustCertificate makes the processes that the test starts trust a certificate.
func trustCertificate(t *testing.T, certificate *x509.Certificate) {
	t.Helper()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})
	if err := os.WriteFile(roots, text, 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots)
}
