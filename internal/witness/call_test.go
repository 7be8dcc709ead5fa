package witness_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// The peers here do with streams what generated code does. A side that streams
// sends two messages.

func messageCount(p shape.Payload) int {
	if p.Stream {
		return 2
	}
	return 1
}

func send(p shape.Payload, one func(any) error) error {
	for range messageCount(p) {
		if err := one(&emptypb.Empty{}); err != nil {
			return err
		}
	}
	return nil
}

func receive(p shape.Payload, one func(any) error) error {
	for {
		if err := one(&emptypb.Empty{}); p.Stream && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || !p.Stream {
			return err
		}
	}
}

func serve(r *shape.RPC, receiveOne, sendOne func(any) error) error {
	if err := receive(r.Request, receiveOne); err != nil {
		return err
	}
	return send(r.Response, sendOne)
}

func statusName(code connect.Code) string { return strings.ToUpper(code.String()) }

func connectSpec(r *shape.RPC) connect.Spec {
	spec := connect.Spec{Procedure: r.Path(), IdempotencyLevel: connect.IdempotencyLevel(r.Idempotency)}
	if r.Request.Stream {
		spec.StreamType |= connect.StreamTypeClient
	}
	if r.Response.Stream {
		spec.StreamType |= connect.StreamTypeServer
	}
	return spec
}

// callConnect returns the status as a finding would word it, or "" for success.
func callConnect(t *testing.T, client *shape.RPC, server *shape.Contract) string {
	t.Helper()
	handlers := connect.NewServer()
	for _, r := range server.RPCs {
		handler := func(_ context.Context, _ connect.Spec, stream connect.ServerStream) error {
			return serve(r, stream.Receive, stream.Send)
		}
		handlers.Register(connect.Method{Spec: connectSpec(r), Handler: handler})
	}
	mux := http.NewServeMux()
	connecthttp.Mount(mux, handlers)
	listener := httptest.NewUnstartedServer(mux)
	listener.EnableHTTP2 = true
	listener.StartTLS()
	defer listener.Close()

	ctx, _ := connect.NewClientContext(t.Context())
	caller := connect.NewClient(connecthttp.NewTransport(listener.Client(), listener.URL, connecthttp.WithHTTPGet()))
	var err error
	if spec := connectSpec(client); spec.StreamType == connect.StreamTypeUnary {
		err = caller.CallUnary(ctx, spec, &emptypb.Empty{}, &emptypb.Empty{})
	} else {
		stream, openErr := caller.CallClientStream(ctx, spec)
		if openErr != nil {
			t.Fatal(openErr)
		}
		defer func() { _ = stream.Close() }()
		// A send that fails leaves the status to the receive.
		_ = send(client.Request, stream.Send)
		_ = stream.CloseSend()
		err = receive(client.Response, stream.Receive)
	}
	if err == nil {
		return ""
	}
	if info, _ := connecthttp.ClientInfoForContext(ctx); connect.CodeOf(err) == connect.CodeUnknown {
		return fmt.Sprintf("UNKNOWN (HTTP %d)", info.ResponseStatus())
	}
	return statusName(connect.CodeOf(err))
}

func callGRPC(t *testing.T, client *shape.RPC, server *shape.Contract) string {
	t.Helper()
	describe := func(r *shape.RPC) grpc.StreamDesc {
		return grpc.StreamDesc{
			StreamName: r.Name.Short(), ClientStreams: r.Request.Stream, ServerStreams: r.Response.Stream,
			Handler: func(_ any, stream grpc.ServerStream) error { return serve(r, stream.RecvMsg, stream.SendMsg) },
		}
	}
	handlers := grpc.NewServer()
	for _, r := range server.RPCs { // Each test's server has one rpc to a service.
		service := &grpc.ServiceDesc{ServiceName: string(r.Service()), Streams: []grpc.StreamDesc{describe(r)}}
		handlers.RegisterService(service, nil)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = handlers.Serve(listener) }()
	defer handlers.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()

	stream, err := conn.NewStream(t.Context(), new(describe(client)), client.Path())
	if err != nil {
		t.Fatal(err)
	}
	_ = send(client.Request, stream.SendMsg)
	_ = stream.CloseSend()
	if err := receive(client.Response, stream.RecvMsg); err != nil {
		return statusName(connect.Code(status.Code(err)))
	}
	return ""
}

// failedCall returns a change's call, with the client's rpc and the server's contract.
func failedCall(t *testing.T, was, is string) (*api.Call, *shape.RPC, *shape.Contract) {
	t.Helper()
	client, server := testkit.Compile(t, head+was), testkit.Compile(t, head+is)
	findings := harmful(t, client, server, compat.Binary)
	if len(findings) != 1 || findings[0].GetCall().GetPath() != "/shop.Shop/Get" {
		t.Fatalf("findings are %v, want one with a call", findings)
	}
	call := findings[0].GetCall()
	if call.GetDirection() == api.Direction_DIRECTION_NEW_TO_OLD {
		client, server = server, client
	}
	return call, client.RPCs["shop.Shop.Get"], server
}

const (
	head  = `syntax = "proto3"; package shop; message M {} `
	unary = "service Shop { rpc Get(M) returns (M); }"
)

func TestARemovedRPCFailsAsClaimed(t *testing.T) {
	for _, after := range []string{
		"service Shop { rpc Fetch(M) returns (M); }",
		"service Store { rpc Get(M) returns (M); }",
	} {
		call, client, server := failedCall(t, unary, after)
		overConnect, overGRPC := callConnect(t, client, server), callGRPC(t, client, server)
		if want := call.GetStatus(); overConnect != want || overGRPC != want {
			t.Errorf("%s: Connect gives %q and gRPC %q, but the finding says %q", after, overConnect, overGRPC, want)
		}
	}
}

func TestAStreamingChangeFailsAsClaimed(t *testing.T) {
	kinds := []string{
		"(M) returns (M)",
		"(stream M) returns (M)",
		"(M) returns (stream M)",
		"(stream M) returns (stream M)",
	}
	for _, was := range kinds {
		for _, is := range kinds {
			before, after := "service Shop { rpc Get"+was+"; }", "service Shop { rpc Get"+is+"; }"
			if was == is {
				same := testkit.Compile(t, head+before)
				rpc := same.RPCs["shop.Shop.Get"]
				if got := callConnect(t, rpc, same) + callGRPC(t, rpc, same); got != "" {
					t.Errorf("%s fails against itself with %s", was, got)
				}
				continue
			}
			call, client, server := failedCall(t, before, after)
			overConnect, overGRPC := callConnect(t, client, server), callGRPC(t, client, server)
			claims := func(got, protocol string) bool {
				return strings.Contains(call.GetStatus(), got+" over "+protocol) == (got != "")
			}
			if !claims(overConnect, "Connect") || !claims(overGRPC, "gRPC") {
				t.Errorf("%s to %s: Connect gives %q and gRPC %q, but the finding says %q",
					was, is, overConnect, overGRPC, call.GetStatus())
			}
		}
	}
}

func TestGETFailsAsClaimed(t *testing.T) {
	const safe = "service Shop { rpc Get(M) returns (M) { option idempotency_level = NO_SIDE_EFFECTS; } }"
	for _, change := range [][2]string{{safe, unary}, {unary, safe}} {
		call, client, server := failedCall(t, change[0], change[1])
		if got := callConnect(t, client, server); got+" over Connect with GET" != call.GetStatus() {
			t.Errorf("Connect gives %q, but the finding says %q", got, call.GetStatus())
		}
	}
}
