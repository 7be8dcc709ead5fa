package html

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
)

// Drawing is a witness, laid out from writer to reader.
type Drawing struct {
	*api.Witness
	Writer, Reader string
	Sent, Got      value
	// Parts is the payload in binary, and JSON the payload otherwise.
	Parts []wirePart
	JSON  string
}

// value is a message in the text format, apart from its comment.
type value struct{ Text, Note string }

func splitValue(text string) value {
	// The added spaces find a comment that stands alone.
	message, note, _ := strings.Cut("  "+text, "  # ")
	return value{Clip(300, strings.TrimSpace(message)), Clip(200, note)}
}

// wirePart is some bytes that belong together.
type wirePart struct {
	Kind       partKind
	Label, Hex string
}

// partKind is a class in the style sheet.
type partKind string

const (
	tagPart     partKind = "tag"
	lengthPart  partKind = "length"
	payloadPart partKind = "payload"
)

// Drawings returns the finding's witnesses, worst first.
func (f Finding) Drawings() []Drawing {
	drawings := make([]Drawing, len(f.GetWitnesses()))
	for i, w := range f.GetWitnesses() {
		d := Drawing{Witness: w, Sent: splitValue(w.GetWritten()), Got: splitValue(w.GetRead())}
		d.Writer, d.Reader = report.Sides(w.GetDirection())
		if w.GetEncoding() == api.Encoding_ENCODING_BINARY {
			d.Parts = wireParts(w.GetPayload())
		} else {
			d.JSON = Clip(300, string(w.GetPayload()))
		}
		drawings[i] = d
	}
	return drawings
}

var wireTypes = map[protowire.Type]string{
	protowire.VarintType:     "varint",
	protowire.Fixed32Type:    "4 bytes",
	protowire.Fixed64Type:    "8 bytes",
	protowire.BytesType:      "sized",
	protowire.StartGroupType: "group",
	protowire.EndGroupType:   "group ends",
}

// wireParts splits a message into tags, lengths and payloads. Without a schema
// a payload cannot be told from a message, so it is not split further.
func wireParts(data []byte) []wirePart {
	const mostParts = 18
	var parts []wirePart
	take := func(kind partKind, label string, size int) {
		if size > 0 {
			parts = append(parts, wirePart{kind, label, Clip(96, fmt.Sprintf("% x", data[:size]))})
			data = data[size:]
		}
	}
	for len(data) > 0 && len(parts) < mostParts {
		number, kind, size := protowire.ConsumeTag(data)
		if size < 0 {
			break
		}
		take(tagPart, fmt.Sprintf("tag: field %d, %s", number, wireTypes[kind]), size)
		switch kind {
		case protowire.StartGroupType, protowire.EndGroupType:
		case protowire.BytesType:
			length, size := protowire.ConsumeVarint(data)
			take(lengthPart, "length", size)
			take(payloadPart, "payload", int(min(length, uint64(len(data)))))
		default:
			take(payloadPart, "payload", protowire.ConsumeFieldValue(number, kind, data))
		}
	}
	take(lengthPart, "the rest", len(data))
	return parts
}
