// Package reflection asks a running gRPC server for its schema.
package reflection

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/jhump/protoreflect/v2/grpcreflect"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

const (
	timeout  = time.Minute
	maxReply = 128 * textfile.MiB
)

// IsAddress reports whether an input names a server.
func IsAddress(input string) bool {
	return strings.HasPrefix(input, "grpc://") || strings.HasPrefix(input, "grpcs://")
}

// Schema is what a server shows of itself.
type Schema struct {
	// Services are those that it serves. Its files may declare more.
	Services []protoreflect.FullName
	Files    []*descriptorpb.FileDescriptorProto
}

// Fetch uses whichever version of reflection the server has. Each header is
// written "Name: value".
func Fetch(ctx context.Context, address string, headers []string) (*Schema, error) {
	conn, err := dial(address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	for _, header := range headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			// The header may be a secret, so it is not quoted.
			return nil, errors.New(`--header: write it as "Name: value"`)
		}
		ctx = metadata.AppendToOutgoingContext(ctx, strings.TrimSpace(name), strings.TrimSpace(value))
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client := grpcreflect.NewClientAuto(limited, conn, grpcreflect.WithAllowMissingFileDescriptors())
	defer client.Reset()
	f := &fetcher{client: client, seen: map[protoreflect.Descriptor]bool{}}
	err = f.fetch()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", address, explain(err))
	}
	return &f.Schema, nil
}

func dial(address string) (*grpc.ClientConn, error) {
	u, err := url.Parse(address)
	if err != nil || u.Port() == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery != "" {
		return nil, errors.New("write a server as grpc://HOST:PORT, or as grpcs://HOST:PORT for TLS")
	}
	security := insecure.NewCredentials()
	if u.Scheme == "grpcs" {
		security = credentials.NewTLS(&tls.Config{})
	}
	return grpc.NewClient("passthrough:///"+net.JoinHostPort(u.Hostname(), u.Port()),
		grpc.WithTransportCredentials(security), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)))
}

func explain(err error) string {
	s := status.Convert(err)
	switch s.Code() {
	case codes.Unimplemented:
		const help = "turn it on there, or check its sources or a descriptor set"
		return "the server does not offer gRPC reflection; " + help
	case codes.Unauthenticated, codes.PermissionDenied:
		const help = `send credentials with --header "Authorization: Bearer TOKEN"`
		return fmt.Sprintf("the server refuses reflection (%s); %s", s.Message(), help)
	case codes.Unavailable:
		return "cannot reach the server (grpc:// is without TLS, grpcs:// with it): " + s.Message()
	case codes.DeadlineExceeded:
		return fmt.Sprint("the server did not answer within ", timeout)
	default:
		return "reflection failed: " + s.Message()
	}
}

// IsInfrastructure reports whether a service is one that frameworks add by
// themselves: reflection or health.
func IsInfrastructure(service string) bool {
	return strings.HasPrefix(service, "grpc.reflection.") || strings.HasPrefix(service, "grpc.health.")
}
