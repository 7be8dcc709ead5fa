package parse

import (
	"strings"

	"github.com/bufbuild/protocompile/experimental/report"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// firstError picks the earliest error; later ones are mostly its echoes.
func (r *textReader) firstError(diagnostics []report.Diagnostic) error {
	var first *report.Diagnostic
	for i := range diagnostics {
		d := &diagnostics[i]
		if d.Level() <= report.Error && (first == nil || d.Primary().Start < first.Primary().Start) {
			first = d
		}
	}
	if first == nil {
		return nil
	}
	return shape.Errorf(r.at(first.Primary().Start), "syntax error: %s%s", first.Message(), expectation(first))
}

// expectation returns what the parser wanted instead, or "". That is kept in a
// label on the source, which only the diagnostic's proto form gives away.
func expectation(d *report.Diagnostic) string {
	field := func(m protoreflect.Message, name protoreflect.Name) protoreflect.Value {
		return m.Get(m.Descriptor().Fields().ByName(name))
	}
	alone := report.Report{Diagnostics: []report.Diagnostic{*d}}
	diagnostic := field(alone.ToProto().ProtoReflect(), "diagnostics").List().Get(0).Message()
	labels := field(diagnostic, "annotations").List()
	for i := range labels.Len() {
		// Labels have no kinds. If their wording changes, the error only loses this hint.
		text := field(labels.Get(i).Message(), "message").String()
		if strings.HasPrefix(text, "expected ") {
			return ", " + text
		}
	}
	return ""
}
