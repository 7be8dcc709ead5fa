package load

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// jsonList is a list of descriptors that refuses to grow past MaxDescriptors.
type jsonList []json.RawMessage

func (list *jsonList) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		if err := checkCount(len(*list) + 1); err != nil {
			return err
		}
		var element json.RawMessage
		if err := decoder.Decode(&element); err != nil {
			return err
		}
		*list = append(*list, element)
	}
	return nil
}

func jsonFiles(ctx context.Context, data []byte) ([]compiled, error) {
	var set struct{ File jsonList }
	if err := json.Unmarshal([]byte(textfile.Decode(data)), &set); err != nil {
		return nil, err
	}
	files, errs := parallel.Map(ctx, set.File, jsonFile)
	return files, cmp.Or(errs...)
}

func jsonFile(text json.RawMessage) (compiled, error) {
	if err := checkSize(len(text)); err != nil {
		return compiled{}, err
	}
	f := compiled{FileDescriptorProto: &descriptorpb.FileDescriptorProto{}}
	var image struct{ BufExtension *struct{ IsImport bool } }
	// Unknown keys are custom options, which say nothing about the wire.
	lenient := protojson.UnmarshalOptions{DiscardUnknown: true}
	err := errors.Join(json.Unmarshal(text, &image), lenient.Unmarshal(text, f.FileDescriptorProto))
	f.SourceCodeInfo = nil
	f.fromBuf = image.BufExtension != nil
	f.isImport = f.fromBuf && image.BufExtension.IsImport
	return f, err
}
