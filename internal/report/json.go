package report

import (
	"bytes"
	"encoding/json"
	"io"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// WriteJSON writes a message as ProtoJSON, with empty lists and false values
// spelled out so that scripts need no special case for them.
func WriteJSON(w io.Writer, message proto.Message) error {
	compact, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	// protojson varies its white space from build to build on purpose.
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return err
	}
	indented.WriteByte('\n')
	return writeInertJSON(w, indented.Bytes())
}

// writeInertJSON respells ##[, which GitHub's runner obeys anywhere in a line.
// In JSON it can only be in a string, whose value stays the same.
func writeInertJSON(w io.Writer, text []byte) error {
	_, err := w.Write(bytes.ReplaceAll(text, []byte("##["), []byte(`#\u0023[`)))
	return err
}
