package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/connect/v2/connectproto"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// Limits on a request. docs/api.md states them.
const (
	// maxUpload is for a call that takes an input, packed and unpacked.
	maxUpload     = 64 * textfile.MiB
	maxOtherCalls = 64 << 10
	maxFiles      = 10_000
	maxPatterns   = 200
	maxTextLength = 1000
	maxFindings   = 100_000
	maxReport     = 128 * textfile.MiB
	maxFacts      = 1_000_000
	maxName       = 500
	maxNameParts  = 50
	maxLocation   = 2 * maxTextLength
	// maxValues is checked before decoding: two bytes of request can become a
	// hundred of memory.
	maxValues = 100_000
)

// Limits on a replica. A call waits for its turn.
const (
	concurrentUploads = 16
	concurrentText    = 2 * maxUpload
	maxParsers        = 4
	cachedText        = 64 * textfile.MiB
)

// checkFacts bounds what frozen text can grow into, since it is read and judged
// outside the sandbox: a package's name is copied into each of its types, a file's
// into each finding, and a witness needs a descriptor for each part of a name.
func checkFacts(text string) error {
	facts := 0
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#@") && len(line) > maxLocation:
			return exhausted("a source position is longer than the limit of %d bytes", maxLocation)
		case line == "" || line[0] == '#' || strings.HasPrefix(line, "//"):
			continue
		}
		if facts++; facts > maxFacts {
			return exhausted("the contract has more than the limit of %d facts", maxFacts)
		}
		names, _, _ := strings.Cut(line, `"`)
		if len(names) <= maxName && strings.Count(names, ".") < maxNameParts {
			continue
		}
		for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ' ' || r == '(' || r == ')' }) {
			if len(name) > maxName || strings.Count(name, ".") >= maxNameParts {
				return exhausted("the name %.100q is past the limit of %d bytes or %d parts", name, maxName, maxNameParts)
			}
		}
	}
	return nil
}

// checkReport comes before encoding, while the findings still share their names.
func checkReport(r *api.Report) error {
	if proto.Size(r) > maxReport {
		return exhausted("the report is larger than the limit of %d MiB", maxReport/textfile.MiB)
	}
	return nil
}

// takesInput reports whether a call can carry sources.
func takesInput(spec connect.Spec) bool {
	method, ok := spec.Schema.(protoreflect.MethodDescriptor)
	return ok && slices.ContainsFunc([]protoreflect.Name{"files", "old"}, func(name protoreflect.Name) bool {
		return method.Input().Fields().ByName(name) != nil
	})
}

func transportOptions() []connecthttp.Option {
	json := connectproto.NewJSONCodec()
	json.MarshalOptions.EmitDefaultValues = true // So that a script finds "passed": false.
	json.UnmarshalOptions.DiscardUnknown = false // A misspelt "line" must not check against main.
	return []connecthttp.Option{
		connecthttp.WithCodecs(countingCodec{connectproto.NewBinaryCodec()}, countingCodec{json}),
		connecthttp.WithCompressMinBytes(1024),
		connecthttp.WithReadMaxBytes(maxOtherCalls),
		connecthttp.WithConditionalOptions(func(spec connect.Spec) []connecthttp.Option {
			if takesInput(spec) {
				return []connecthttp.Option{connecthttp.WithReadMaxBytes(maxUpload)}
			}
			return nil
		}),
	}
}

var errTooManyValues = fmt.Errorf("the request has more than the limit of %d values", maxValues)

// countingCodec refuses a message with more than maxValues values.
type countingCodec struct{ codec }

type codec interface {
	connect.Codec
	connect.StableCodec
}

func (c countingCodec) UnmarshalRead(ctx context.Context, src io.Reader, message any) error {
	buffer, ok := src.(*bytes.Buffer)
	if !ok {
		buffer = &bytes.Buffer{}
		if _, err := buffer.ReadFrom(src); err != nil {
			return err
		}
	}
	count := 0
	if !c.IsBinary() {
		count = jsonValues(buffer.Bytes())
	} else if m, ok := message.(proto.Message); ok {
		count = binaryValues(buffer.Bytes(), m.ProtoReflect().Descriptor())
	}
	if count > maxValues {
		return errTooManyValues
	}
	return c.codec.UnmarshalRead(ctx, buffer, message)
}

// jsonValues counts the commas outside strings.
func jsonValues(text []byte) (count int) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			quoted = !quoted
		case ',':
			if !quoted {
				count++
			}
		}
	}
	return count
}

// binaryValues stops at the first fault, as decoding will. No request type is recursive.
func binaryValues(data []byte, md protoreflect.MessageDescriptor) (count int) {
	for len(data) > 0 && count <= maxValues {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		if fd := md.Fields().ByNumber(number); fd != nil && fd.Message() != nil && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(data)
			inner, _ := protowire.ConsumeBytes(data[tagSize:])
			count += binaryValues(inner, fd.Message())
		}
		count, data = count+1, data[size:]
	}
	return count
}
