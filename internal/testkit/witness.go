package testkit

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// WitnessValue returns a witness's `written` or `read` without its comment.
func WitnessValue(text string) string {
	value, _, _ := strings.Cut("  "+text, "  # ")
	return strings.TrimSpace(value)
}

// CheckWitness checks a witness against descriptors that were compiled from the
// two sides' sources: its payload must decode to what it says on each.
func CheckWitness(t testing.TB, w *api.Witness, writer, reader *protoregistry.Files) {
	t.Helper()
	// The writer's own parser is lenient, so that it cannot hide what was sent.
	sent, err := decoder{files: writer, allowPartial: true}.decode(t, w, w.GetMessageType())
	if err != nil || sent != WitnessValue(w.GetWritten()) {
		t.Errorf("the writer sent %q (error: %v), but the witness is %v", sent, err, w)
	}
	got, err := decoder{files: reader, allowPartial: !w.GetRefused()}.decode(t, w, w.GetReaderType())
	refused := err != nil
	if refused != w.GetRefused() || !refused && got != WitnessValue(w.GetRead()) {
		t.Errorf("the reader got %q (error: %v), but the witness is %v", got, err, w)
	}
}

// decoder is one side's parser.
type decoder struct {
	files *protoregistry.Files
	// allowPartial lets required fields be missing.
	allowPartial bool
}

// decode reads a witness's payload as the named message, and returns that as one
// line of text format.
func (d decoder) decode(t testing.TB, w *api.Witness, name string) (string, error) {
	t.Helper()
	descriptor, err := d.files.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	m := dynamicpb.NewMessage(descriptor.(protoreflect.MessageDescriptor))
	types := dynamicpb.NewTypes(d.files)
	if w.GetEncoding() == api.Encoding_ENCODING_BINARY {
		err = proto.UnmarshalOptions{AllowPartial: d.allowPartial, Resolver: types}.Unmarshal(w.GetPayload(), m)
	} else {
		options := protojson.UnmarshalOptions{AllowPartial: d.allowPartial, Resolver: types}
		options.DiscardUnknown = w.GetEncoding() == api.Encoding_ENCODING_JSON
		err = options.Unmarshal(w.GetPayload(), m)
	}
	text := prototext.MarshalOptions{Multiline: true}.Format(m)
	return strings.Join(strings.Fields(text), " "), err
}
