package load

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Limits on a descriptor set. Its size counts both packed and unpacked.
const (
	MaxDescriptorSetSize = 128 * textfile.MiB
	MaxDescriptorSize    = 16 * textfile.MiB
	MaxDescriptors       = 100_000
)

// checkCount and checkSize come before decoding, which can turn two bytes of
// input into a hundred of memory.
func checkCount(files int) error {
	if files > MaxDescriptors {
		return fmt.Errorf("its count of files is %w of %d", textfile.ErrTooLarge, MaxDescriptors)
	}
	return nil
}

func checkSize(size int) error {
	if size > MaxDescriptorSize {
		return textfile.TooLarge("one of its files", MaxDescriptorSize)
	}
	return nil
}

var descriptorExtensions = []string{".binpb", ".pb", ".bin", ".desc", ".protoset", ".json"}

// unpackedExtension returns a name's extension before any .gz, in lower case.
func unpackedExtension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// compiled is a file of a descriptor set.
type compiled struct {
	*descriptorpb.FileDescriptorProto
	// fromBuf is set in a buf image, which also marks its imports.
	fromBuf  bool
	isImport bool
}

// descriptorFile loads a descriptor set, less what buf.yaml leaves out.
func (l *Loader) descriptorFile(ctx context.Context, from origin, name string) (*shape.Contract, error) {
	data, err := from.files.ReadFile(name, MaxDescriptorSetSize)
	if err != nil {
		return nil, err
	}
	excludes, err := source.ModuleExcludes(from.files)
	if err != nil {
		return nil, err
	}
	loader := *l
	loader.Settings.Exclude = slices.Concat(l.Settings.Exclude, excludes)
	return loader.LoadDescriptorSet(ctx, from.label+name, data)
}

// LoadDescriptorSet is Load for a FileDescriptorSet or a buf image, which may
// be gzipped. It is JSON if its name says so.
func (l *Loader) LoadDescriptorSet(ctx context.Context, name string, data []byte) (*shape.Contract, error) {
	files, err := decodeSet(ctx, name, data)
	if err != nil {
		return nil, err
	}
	descriptors := make([]*descriptorpb.FileDescriptorProto, len(files))
	for i, f := range files {
		descriptors[i] = f.FileDescriptorProto
	}
	imports := importsAmong(files)
	isInput := func(file *descriptorpb.FileDescriptorProto) bool {
		return !imports[file.GetName()] && !source.Excluded(l.Settings.Exclude, file.GetName())
	}
	contract, err := parse.CompileDescriptors(ctx, descriptors, isInput, l.Settings.External)
	if err != nil {
		return nil, err
	}
	if contract.Empty() {
		contract.EmptyPackages = map[shape.Name]bool{}
		for _, file := range descriptors {
			if isInput(file) {
				contract.EmptyPackages[shape.Name(file.GetPackage())] = true
			}
		}
	}
	return l.nonBlank([]string{name}, contract)
}

func decodeSet(ctx context.Context, name string, data []byte) ([]compiled, error) {
	const gzipMagic = "\x1f\x8b"
	if bytes.HasPrefix(data, []byte(gzipMagic)) {
		unpacked, err := gunzip(name, data)
		if err != nil {
			return nil, err
		}
		data = unpacked
	}
	decode := binaryFiles
	if unpackedExtension(name) == ".json" {
		decode = jsonFiles
	}
	files, err := decode(ctx, data)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, inputErrorf(name, "%w", err)
	case err != nil:
		return nil, inputErrorf(name, "not a descriptor set or a buf image: %w", err)
	case slices.ContainsFunc(files, func(f compiled) bool { return f.GetName() == "" }):
		return nil, inputErrorf(name, "not a descriptor set or a buf image: a file has no name")
	}
	return files, nil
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
		return nil, inputErrorf(name, "%w", err)
	}
	if size > MaxDescriptorSetSize {
		return nil, inputError{name, textfile.TooLarge(name+", unpacked", MaxDescriptorSetSize)}
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = unpack(data)
	return data.Bytes(), err
}

// importsAmong returns the files that are in a set only to be imported. A buf
// image says which. In any other set they are Google's common files, unless one
// of those is imported by nothing, and so must have been asked for.
func importsAmong(files []compiled) map[string]bool {
	imported := map[string]bool{}
	for _, f := range files {
		for _, name := range slices.Concat(f.GetDependency(), f.GetOptionDependency()) {
			imported[name] = true
		}
	}
	commonAskedFor := slices.ContainsFunc(files, func(f compiled) bool {
		name := f.GetName()
		return parse.IsCommon(name) && !imported[name] && !strings.HasPrefix(name, "google/protobuf/")
	})
	imports := map[string]bool{}
	for _, f := range files {
		if f.fromBuf {
			imports[f.GetName()] = f.isImport
		} else {
			imports[f.GetName()] = !commonAskedFor && parse.IsCommon(f.GetName())
		}
	}
	return imports
}
