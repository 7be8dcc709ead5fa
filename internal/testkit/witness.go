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

// CheckWitness holds a witness to descriptors that were compiled from the two
// sides' sources: its payload must decode to what it says on each.
func CheckWitness(t testing.TB, w *api.Witness, writer, reader *protoregistry.Files) {
	t.Helper()
	// The writer's own parser is lenient, so that it cannot hide what was sent.
	if got, err := decode(t, w, writer, w.GetMessageType(), false); err != nil || got != WitnessValue(w.GetWritten()) {
		t.Errorf("the writer sent %q (error: %v), but the witness is %v", got, err, w)
	}
	got, err := decode(t, w, reader, w.GetReaderType(), w.GetRefused())
	if w.GetRefused() != (err != nil) || err == nil && got != WitnessValue(w.GetRead()) {
		t.Errorf("the reader got %q (error: %v), but the witness is %v", got, err, w)
	}
}

func decode(t testing.TB, w *api.Witness, files *protoregistry.Files, name string, wantsRequired bool) (string, error) {
	t.Helper()
	d, err := files.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	m, types := dynamicpb.NewMessage(d.(protoreflect.MessageDescriptor)), dynamicpb.NewTypes(files)
	if w.GetEncoding() == api.Encoding_ENCODING_BINARY {
		err = proto.UnmarshalOptions{AllowPartial: !wantsRequired, Resolver: types}.Unmarshal(w.GetPayload(), m)
	} else {
		err = protojson.UnmarshalOptions{
			AllowPartial: !wantsRequired, DiscardUnknown: w.GetEncoding() == api.Encoding_ENCODING_JSON, Resolver: types,
		}.Unmarshal(w.GetPayload(), m)
	}
	return strings.Join(strings.Fields(prototext.MarshalOptions{Multiline: true}.Format(m)), " "), err
}
