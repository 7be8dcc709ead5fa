package load

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Limits on a descriptor set. Its size counts both packed and unpacked.
const (
	MaxDescriptorSetSize = 128 * textfile.MiB
	MaxDescriptorSize    = 16 * textfile.MiB
	MaxDescriptors       = 100_000
)

// checkSize comes before decoding, which makes a hundred bytes of two.
func checkSize(files, size int) error {
	switch {
	case files > MaxDescriptors:
		return fmt.Errorf("its count of files is %w of %d", textfile.ErrTooLarge, MaxDescriptors)
	case size > MaxDescriptorSize:
		return textfile.TooLarge("one of its files", MaxDescriptorSize)
	}
	return nil
}

// compiled is a file of a descriptor set.
type compiled struct {
	*descriptorpb.FileDescriptorProto
	// fromBuf is set in a buf image, which also marks its imports.
	fromBuf, isImport bool
}

// LoadDescriptorSet is Load for a FileDescriptorSet or a buf image, which may
// be gzipped. It is JSON if its name says so.
func (l *Loader) LoadDescriptorSet(ctx context.Context, name string, data []byte) (*shape.Contract, error) {
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		var err error
		if data, err = gunzip(name, data); err != nil {
			return nil, err
		}
	}
	read := binaryFiles
	if strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".json") {
		read = jsonFiles
	}
	files, errs := read(ctx, data)
	if errs != nil && errors.Is(errs[0], textfile.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w", name, errs[0])
	} else if errs != nil {
		return nil, fmt.Errorf("%s: not a descriptor set or a buf image: %w", name, errs[0])
	}
	descriptors, imports := make([]*descriptorpb.FileDescriptorProto, len(files)), importsAmong(files)
	for i, f := range files {
		if descriptors[i] = f.FileDescriptorProto; f.GetName() == "" {
			return nil, fmt.Errorf("%s: not a descriptor set or a buf image: a file has no name", name)
		}
	}
	contract, err := parse.CompileDescriptors(ctx, descriptors, func(fd *descriptorpb.FileDescriptorProto) bool {
		return !imports[fd.GetName()] && !source.Excluded(l.Settings.Exclude, fd.GetName())
	}, l.Settings.External)
	return l.nonEmpty([]string{name}, contract, err)
}

func gunzip(name string, packed []byte) ([]byte, error) {
	unpack := func(w io.Writer) (int64, error) {
		r, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return 0, err
		}
		return io.Copy(w, io.LimitReader(r, MaxDescriptorSetSize+1))
	}
	// Measuring first means that a bomb is refused without taking any memory.
	size, err := unpack(io.Discard)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if size > MaxDescriptorSetSize {
		return nil, textfile.TooLarge(name+", unpacked", MaxDescriptorSetSize)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = unpack(data)
	return data.Bytes(), err
}

// importsAmong returns the files that are in a set only to be imported. A buf
// image says which. In any other set they are Google's common files, unless one
// of those is imported by nothing, and so must have been asked for.
func importsAmong(files []compiled) map[string]bool {
	imports, imported := map[string]bool{}, map[string]bool{}
	for _, f := range files {
		for _, path := range slices.Concat(f.GetDependency(), f.GetOptionDependency()) {
			imported[path] = true
		}
	}
	askedFor := slices.ContainsFunc(files, func(f compiled) bool {
		return parse.IsCommon(f.GetName()) && !imported[f.GetName()] && !strings.HasPrefix(f.GetName(), "google/protobuf/")
	})
	for _, f := range files {
		imports[f.GetName()] = f.isImport || !f.fromBuf && !askedFor && parse.IsCommon(f.GetName())
	}
	return imports
}

// The fields of a buf image that a FileDescriptorSet has not.
const (
	bufExtensionField = 8042
	bufIsImportField  = 1
)

// binaryFiles decodes file by file, so that comments are never all in memory.
func binaryFiles(ctx context.Context, data []byte) ([]compiled, []error) {
	var encoded [][]byte
	err := eachField(data, func(number protowire.Number, value []byte) {
		if number == 1 && len(encoded) <= MaxDescriptors {
			file, _ := protowire.ConsumeBytes(value)
			encoded = append(encoded, file)
		}
	})
	if err != nil {
		return nil, []error{err}
	}
	return parallel.Map(ctx, encoded, func(data []byte) (compiled, error) {
		f := compiled{FileDescriptorProto: &descriptorpb.FileDescriptorProto{}}
		if err := checkSize(len(encoded), len(data)); err != nil {
			return f, err
		}
		if err := proto.Unmarshal(data, f.FileDescriptorProto); err != nil {
			return f, err
		}
		f.SourceCodeInfo = nil
		err := eachField(f.ProtoReflect().GetUnknown(), func(number protowire.Number, value []byte) {
			if extension, _ := protowire.ConsumeBytes(value); number == bufExtensionField {
				f.fromBuf = true
				_ = eachField(extension, func(number protowire.Number, value []byte) {
					f.isImport = f.isImport || number == bufIsImportField && value[0] != 0
				})
			}
		})
		return f, err
	})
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

// jsonList stops at MaxDescriptors.
type jsonList []json.RawMessage

func (list *jsonList) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		*list = append(*list, nil)
		err = cmp.Or(checkSize(len(*list), 0), decoder.Decode(&(*list)[len(*list)-1]))
	}
	return err
}

func jsonFiles(ctx context.Context, data []byte) ([]compiled, []error) {
	var set struct{ File jsonList }
	if err := json.Unmarshal([]byte(textfile.Decode(data)), &set); err != nil {
		return nil, []error{err}
	}
	return parallel.Map(ctx, set.File, func(text json.RawMessage) (compiled, error) {
		var image struct{ BufExtension *struct{ IsImport bool } }
		f := compiled{FileDescriptorProto: &descriptorpb.FileDescriptorProto{}}
		if err := checkSize(0, len(text)); err != nil {
			return f, err
		}
		// Unknown keys are custom options, which say nothing about the wire.
		err := errors.Join(json.Unmarshal(text, &image), protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(text, f.FileDescriptorProto))
		f.SourceCodeInfo, f.fromBuf = nil, image.BufExtension != nil
		f.isImport = f.fromBuf && image.BufExtension.IsImport
		return f, err
	})
}
