package load

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
)

// setFileField is the field of a FileDescriptorSet that has its files.
const setFileField = 1

// The fields of a buf image that a FileDescriptorSet has not.
const (
	bufExtensionField = 8042
	bufIsImportField  = 1
)

// binaryFiles decodes file by file, so that comments are never all in memory.
func binaryFiles(ctx context.Context, data []byte) ([]compiled, error) {
	var encoded [][]byte
	err := eachField(data, func(number protowire.Number, value []byte) {
		if number == setFileField && len(encoded) <= MaxDescriptors {
			file, _ := protowire.ConsumeBytes(value) // What is not bytes gives a file without a name, which is refused.
			encoded = append(encoded, file)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := checkCount(len(encoded)); err != nil {
		return nil, err
	}
	files, errs := parallel.Map(ctx, encoded, binaryFile)
	return files, cmp.Or(errs...)
}

func binaryFile(data []byte) (compiled, error) {
	if err := checkSize(len(data)); err != nil {
		return compiled{}, err
	}
	f := compiled{FileDescriptorProto: &descriptorpb.FileDescriptorProto{}}
	if err := proto.Unmarshal(data, f.FileDescriptorProto); err != nil {
		return compiled{}, err
	}
	f.SourceCodeInfo = nil
	var extension []byte
	err := eachField(f.ProtoReflect().GetUnknown(), func(number protowire.Number, value []byte) {
		if number == bufExtensionField {
			f.fromBuf = true
			part, _ := protowire.ConsumeBytes(value) // What is not bytes marks no import.
			extension = append(extension, part...)
		}
	})
	if err != nil {
		return compiled{}, err
	}
	err = eachField(extension, func(number protowire.Number, value []byte) {
		if number == bufIsImportField && value[0] != 0 {
			f.isImport = true
		}
	})
	return f, err
}

// eachField visits the fields of an encoded message, each without its tag.
func eachField(data []byte, visit func(protowire.Number, []byte)) error {
	for len(data) > 0 {
		number, _, size := protowire.ConsumeField(data)
		if size < 0 {
			return errors.New("it is not in the protobuf wire format, or is cut short")
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		visit(number, data[tagSize:size])
		data = data[size:]
	}
	return nil
}
