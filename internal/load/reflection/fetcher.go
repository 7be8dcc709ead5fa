package reflection

import (
	"errors"
	"fmt"

	"github.com/jhump/protoreflect/v2/grpcreflect"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// fetcher gathers the files that the services of a server reach.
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
	f.seen[file] = true
	f.Files = append(f.Files, protodesc.ToFileDescriptorProto(file))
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

// isBroken tells a call that failed from a server that has no answer. Servers
// say the latter with many codes, and an unseen extension is taken as unchanged.
func isBroken(err error) bool {
	code := status.Code(err)
	return code == codes.Unavailable || code == codes.DeadlineExceeded || code == codes.Canceled
}
