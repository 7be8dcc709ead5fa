package testkit

import (
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Reflection is a version of the reflection service.
type Reflection uint8

// The zero Reflection is a server without any.
const (
	ReflectionV1 Reflection = iota + 1
	ReflectionV1Alpha
)

// Serve runs a grpc-go server on loopback that has every service in a set, until
// the test ends. It returns HOST:PORT. Files that the Go runtime refuses, such
// as those with a MessageSet, are left out, as no Go server could link them.
func Serve(t testing.TB, set *descriptorpb.FileDescriptorSet, version Reflection, options ...grpc.ServerOption) string {
	t.Helper()
	server := grpc.NewServer(options...)
	files := &protoregistry.Files{}
	extensions := &protoregistry.Types{}
	for _, fd := range set.GetFile() {
		file, err := protodesc.NewFile(fd, files)
		if err != nil || files.RegisterFile(file) != nil {
			continue
		}
		registerExtensions(extensions, file)
		for i := range file.Services().Len() {
			name := file.Services().Get(i).FullName()
			server.RegisterService(&grpc.ServiceDesc{ServiceName: string(name)}, nil)
		}
	}
	view := reflection.ServerOptions{Services: server, DescriptorResolver: files, ExtensionResolver: extensions}
	switch version {
	case ReflectionV1:
		reflectionv1.RegisterServerReflectionServer(server, reflection.NewServerV1(view))
	case ReflectionV1Alpha:
		reflectionv1alpha.RegisterServerReflectionServer(server, reflection.NewServer(view))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// container is a file or a message.
type container interface {
	Extensions() protoreflect.ExtensionDescriptors
	Messages() protoreflect.MessageDescriptors
}

// registerExtensions adds the extensions that are declared in outer, at any depth.
func registerExtensions(types *protoregistry.Types, outer container) {
	for i := range outer.Extensions().Len() {
		// Unrelated options may share a number, and then the first one stays.
		_ = types.RegisterExtension(dynamicpb.NewExtensionType(outer.Extensions().Get(i)))
	}
	for i := range outer.Messages().Len() {
		registerExtensions(types, outer.Messages().Get(i))
	}
}
