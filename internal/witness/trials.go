package witness

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// trial is what a writer puts in the subject: no value, one, or a list.
type trial struct{ values []protoreflect.Value }

// trials lists what is worth sending, most ordinary first.
func trials(g goal, writer, reader peer) []trial {
	var list []trial
	add := func(values ...protoreflect.Value) { list = append(list, trial{values}) }
	if g == messageSurvives {
		for _, v := range messageSamples(writer.schema.Message(writer.root)) {
			add(v)
		}
		return list
	}
	fd := writer.field(writer.parent(), writer.subject())
	if fd == nil {
		return []trial{{}}
	}
	mayBeUnset := fd.HasPresence() && fd.Cardinality() != protoreflect.Required && !fd.ContainingMessage().IsMapEntry()

	if g.isAboutEnumValue() {
		if writer.value != nil {
			add(protoreflect.ValueOfEnum(protoreflect.EnumNumber(writer.value.Number)))
			if mayBeUnset && g == enumValueSurvives && writer.subject().DefaultNumber() == writer.value.Number {
				add()
			}
		}
		return list
	}

	values := samples(fd)
	add(values[0])
	if g != fieldSurvives {
		return list
	}
	if other := reader.subject(); other != nil {
		singular := fd.Cardinality() != protoreflect.Repeated
		if mayBeUnset || !singular && other.Cardinality == shape.Required {
			add()
		} else if singular && !fd.HasPresence() {
			add(fd.Default())
		}
	}
	if fd.Cardinality() == protoreflect.Repeated {
		// An empty message would make two elements look like one.
		pair := values[min(len(values)-1, 1):]
		if fd.Message() == nil || fd.IsMap() {
			pair = values
		}
		add(pair[0], pair[min(len(pair)-1, 1)])
		add(pair[0], pair[0])
	}
	for _, v := range values[1:] {
		add(v)
	}
	return list
}
