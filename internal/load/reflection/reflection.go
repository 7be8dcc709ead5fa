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
	"google.golang.org/protobuf/reflect/protodesc"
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
			return nil, errors.New(`--header: write it as "Name: value"`) // It may be a secret, so it is not quoted.
		}
		ctx = metadata.AppendToOutgoingContext(ctx, strings.TrimSpace(name), strings.TrimSpace(value))
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	f := &fetcher{client: grpcreflect.NewClientAuto(limited, conn, grpcreflect.WithAllowMissingFileDescriptors()), seen: map[protoreflect.Descriptor]bool{}}
	defer f.client.Reset()
	if err := f.fetch(); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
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
	switch s, _ := status.FromError(err); s.Code() {
	case codes.Unimplemented:
		return "the server does not offer gRPC reflection; turn it on there, or check its sources or a descriptor set"
	case codes.Unauthenticated, codes.PermissionDenied:
		return "the server refuses reflection (" + s.Message() + `); send credentials with --header "Authorization: Bearer TOKEN"`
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

type fetcher struct {
	Schema
	client *grpcreflect.Client
	seen   map[protoreflect.Descriptor]bool
}

func (f *fetcher) fetch() error {
	listed, err := f.client.ListServices()
	if err != nil {
		return err
	}
	for _, name := range listed {
		file, err := f.client.FileContainingSymbol(name)
		if err != nil && IsInfrastructure(string(name)) {
			continue // Many servers list these and cannot describe them.
		} else if err != nil {
			return fmt.Errorf("it lists %s and cannot describe it: %w", name, err)
		}
		service := file.Services().ByName(name.Name())
		if service == nil {
			return fmt.Errorf("it lists %s and gives a file without it", name)
		}
		f.Services = append(f.Services, name)
		f.addFile(file)
		for i := range service.Methods().Len() {
			method := service.Methods().Get(i)
			if err := errors.Join(f.addExtensions(method.Input()), f.addExtensions(method.Output())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fetcher) addFile(file protoreflect.FileDescriptor) {
	if f.seen[file] || file.IsPlaceholder() {
		return
	}
	f.seen[file], f.Files = true, append(f.Files, protodesc.ToFileDescriptorProto(file))
	for i := range file.Imports().Len() {
		f.addFile(file.Imports().Get(i).FileDescriptor)
	}
}

// addExtensions asks for the extensions of each message that md reaches, since
// no import leads to them. One that the server cannot give stays unseen.
func (f *fetcher) addExtensions(md protoreflect.MessageDescriptor) error {
	if md == nil || f.seen[md] {
		return nil
	}
	f.seen[md] = true
	var fields []protoreflect.FieldDescriptor
	for i := range md.Fields().Len() {
		fields = append(fields, md.Fields().Get(i))
	}
	if md.ExtensionRanges().Len() > 0 && md.ParentFile().Package() != "google.protobuf" {
		numbers, err := f.client.AllExtensionNumbersForType(md.FullName())
		if isBroken(err) {
			return err
		}
		for _, number := range numbers {
			extension, err := f.client.AsResolver().FindExtensionByNumber(md.FullName(), number)
			if isBroken(err) {
				return err
			} else if err == nil {
				f.addFile(extension.ParentFile())
				fields = append(fields, extension)
			}
		}
	}
	for _, field := range fields {
		if err := f.addExtensions(field.Message()); err != nil {
			return err
		}
	}
	return nil
}

// isBroken tells a call that failed from a server that has no answer.
func isBroken(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled
}
