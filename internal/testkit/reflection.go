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
	server, files, extensions := grpc.NewServer(options...), &protoregistry.Files{}, &protoregistry.Types{}
	var register func(protoreflect.ExtensionDescriptors, protoreflect.MessageDescriptors)
	register = func(list protoreflect.ExtensionDescriptors, messages protoreflect.MessageDescriptors) {
		for i := range list.Len() {
			_ = extensions.RegisterExtension(dynamicpb.NewExtensionType(list.Get(i))) // Options may share a number.
		}
		for i := range messages.Len() {
			register(messages.Get(i).Extensions(), messages.Get(i).Messages())
		}
	}
	for _, fd := range set.GetFile() {
		file, err := protodesc.NewFile(fd, files)
		if err != nil || files.RegisterFile(file) != nil {
			continue
		}
		register(file.Extensions(), file.Messages())
		for i := range file.Services().Len() {
			server.RegisterService(&grpc.ServiceDesc{ServiceName: string(file.Services().Get(i).FullName())}, nil)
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
