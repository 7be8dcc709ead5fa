package oracle_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// judge compares what a writer sent with what a reader got. It knows the
// definition of safe in docs/rules.md and the specification, and no rule.
//
// Its methods return what was lost or misread, or nil.
type judge struct {
	writer, reader *peer
	// farApart is set for two versions that are several freezes apart. Between those,
	// only a number or a key connects the fields of two different messages.
	farApart bool
	json     bool
	// fieldNames is set if the writer emits them in place of JSON keys.
	fieldNames bool
}

func (j judge) message(sent, got protoreflect.Message) error {
	from, to := sent.Descriptor(), got.Descriptor()
	if from == to {
		return lossUnless(proto.Equal(sent.Interface(), got.Interface()), sent, got)
	}
	if j.json && (hasOwnJSON(from) || hasOwnJSON(to)) {
		was, is := j.jsonOf(j.writer, sent), j.jsonOf(j.reader, got)
		return lossUnless(sameJSON(was, is), was, is)
	}
	sources := j.sources(from, to)
	if err := j.nestedFields(sent, got); err != nil {
		return err
	}
	for _, target := range j.reader.slots(to) {
		source, shared := sources[target.Number()]
		if !shared && arrived(got, target.FieldDescriptor) {
			return fmt.Errorf("%s, which the writer does not know, was filled", target.FullName())
		}
		if shared {
			if err := j.field(sent, source, got, target); err != nil {
				return fmt.Errorf("%s: %w", source.Name(), err)
			}
		}
	}
	return nil
}

// arrived reports whether bytes must have filled a field. A map's entry has a
// key and a value even if none was sent.
func arrived(m protoreflect.Message, fd protoreflect.FieldDescriptor) bool {
	return m.Has(fd) && (!m.Descriptor().IsMapEntry() || !isZero(m.Get(fd)))
}

func lossUnless(survived bool, sent, got any) error {
	if survived {
		return nil
	}
	return fmt.Errorf("%v was read as %v", sent, got)
}

// sources returns the fields that both sides know, by the reader's number.
func (j judge) sources(from, to protoreflect.MessageDescriptor) map[protoreflect.FieldNumber]slot {
	sameName := func(a, b slot) bool {
		if a.IsExtension() || b.IsExtension() {
			return a.IsExtension() == b.IsExtension() && a.FullName() == b.FullName()
		}
		return a.Name() == b.Name()
	}
	sameNumber := func(a, b slot) bool { return a.Number() == b.Number() }
	sameKey := func(a, b slot) bool { return j.json && a.JSONName() == b.JSONName() }

	// Unrelated messages have no history, so their fields are known by their looks.
	tests := []func(a, b slot) bool{sameName, sameNumber, sameKey}
	if j.farApart && j.json {
		tests = []func(a, b slot) bool{sameKey, sameName}
	} else if j.farApart {
		tests = []func(a, b slot) bool{sameNumber}
	}
	was, is := j.writer.messageModels[from.FullName()], j.reader.messageModels[to.FullName()]
	if was != nil && is != nil && was.lineage == is.lineage {
		// A field that has kept only its JSON key is a new one in binary.
		tests = []func(a, b slot) bool{func(a, b slot) bool {
			isRestyled := withoutStyle(a.model.name) == withoutStyle(b.model.name) && !a.IsExtension()
			return a.model.id == b.model.id && (j.json || sameName(a, b) || isRestyled || sameNumber(a, b))
		}}
	}
	sources := map[protoreflect.FieldNumber]slot{}
	left := j.writer.slots(from)
	for _, same := range tests {
		for _, target := range j.reader.slots(to) {
			i := slices.IndexFunc(left, func(source slot) bool { return same(source, target) })
			if _, taken := sources[target.Number()]; i >= 0 && !taken {
				sources[target.Number()] = left[i]
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	return sources
}

func withoutStyle(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func isSingleScalar(fd protoreflect.FieldDescriptor) bool {
	return fd.Cardinality() != protoreflect.Repeated && fd.Message() == nil
}

// contents returns what a field holds, with a map as its entries. A scalar
// without presence always holds something, if only zero.
func contents(m protoreflect.Message, fd protoreflect.FieldDescriptor) (values []protoreflect.Value) {
	switch {
	case fd.IsMap():
		for key, value := range m.Get(fd).Map().Range {
			entry := dynamicpb.NewMessage(fd.Message())
			entry.Set(fd.MapKey(), key.Value())
			entry.Set(fd.MapValue(), value)
			values = append(values, protoreflect.ValueOfMessage(entry))
		}
	case fd.IsList():
		for i := range m.Get(fd).List().Len() {
			values = append(values, m.Get(fd).List().Get(i))
		}
	case m.Has(fd) || !fd.HasPresence():
		values = append(values, m.Get(fd))
	}
	return values
}

func (j judge) field(sent protoreflect.Message, source slot, got protoreflect.Message, target slot) error {
	from, to := source.FieldDescriptor, target.FieldDescriptor
	was, is := contents(sent, from), contents(got, to)
	if target.model != nil && !target.model.unchecked && slices.ContainsFunc(is, isInvalidText) {
		return fmt.Errorf("the specification refuses the text in %q", is)
	}
	// The Go runtime keeps a number that a closed enum does not list. The
	// specification sets it aside.
	is = slices.DeleteFunc(is, func(v protoreflect.Value) bool { return isUnlisted(to, v) && enumOf(to).IsClosed() })
	if len(is) == 0 && to.Cardinality() == protoreflect.Required {
		return fmt.Errorf("the specification refuses %v in a required field", was)
	}
	if isSingleScalar(from) && isSingleScalar(to) && len(was) == 0 {
		if arrived(got, to) {
			return lossUnless(false, "nothing", is)
		}
		return j.defaults(from, to)
	}

	// An enum value that only the writer knows may be dropped, or kept as a number.
	var skipped []enumNumber
	was = slices.DeleteFunc(was, func(v protoreflect.Value) bool {
		if enumOf(from) == nil || enumOf(to) == nil {
			return false
		}
		_, shared := j.enumCounterpart(enumOf(from), enumOf(to), numberOf(from, v))
		if !shared {
			skipped = append(skipped, numberOf(from, v))
		}
		return !shared
	})
	is = slices.DeleteFunc(is, func(v protoreflect.Value) bool {
		return skipped != nil && isUnlisted(to, v) && slices.Contains(skipped, numberOf(to, v))
	})
	if len(was) == 0 && !arrived(got, to) {
		return nil
	}
	// JSON has one form for a list and a ListValue, and for a map and a Struct.
	if j.json && (from.IsList() != to.IsList() || from.IsMap() != to.IsMap()) {
		sentJSON, gotJSON := j.jsonOfField(j.writer, sent, from), j.jsonOfField(j.reader, got, to)
		return lossUnless(len(is) > 0 && sameJSON(sentJSON, gotJSON), sentJSON, gotJSON)
	}
	if len(was) != len(is) {
		return lossUnless(false, was, is)
	}
	for i, v := range was {
		err := j.value(typed{from, v}, typed{to, is[i]})
		if err == nil {
			continue
		}
		// Maps have no order, so there it may match any element.
		matches := func(w protoreflect.Value) bool { return j.value(typed{from, v}, typed{to, w}) == nil }
		if ordered := !from.IsMap() && !to.IsMap(); ordered || !slices.ContainsFunc(is, matches) {
			return err
		}
	}
	return nil
}

// defaults compares what the two sides take an unset field for.
func (j judge) defaults(from, to protoreflect.FieldDescriptor) error {
	if from.Enum() != nil && to.Enum() != nil {
		if _, shared := j.enumCounterpart(from.Enum(), to.Enum(), from.Default().Enum()); !shared {
			return nil
		}
	} else if isZero(from.Default()) && isZero(to.Default()) {
		return nil // Each type has its own way to say nothing.
	}
	return j.value(typed{from, from.Default()}, typed{to, to.Default()})
}

func isZero(v protoreflect.Value) bool {
	switch content := v.Interface().(type) {
	case []byte:
		return len(content) == 0
	case protoreflect.Message:
		return proto.Size(content.Interface()) == 0
	default:
		return reflect.ValueOf(content).IsZero()
	}
}

func isInvalidText(v protoreflect.Value) bool {
	text, ok := v.Interface().(string)
	return ok && !utf8.ValidString(text)
}

type enumNumber = protoreflect.EnumNumber

// enumOf and numberOf look through a map entry at its value.
func enumOf(fd protoreflect.FieldDescriptor) protoreflect.EnumDescriptor {
	if fd.IsMap() {
		return fd.MapValue().Enum()
	}
	return fd.Enum()
}

func numberOf(fd protoreflect.FieldDescriptor, v protoreflect.Value) enumNumber {
	if fd.IsMap() {
		return v.Message().Get(fd.MapValue()).Enum()
	}
	return v.Enum()
}

func isUnlisted(fd protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	return enumOf(fd) != nil && enumOf(fd).Values().ByNumber(numberOf(fd, v)) == nil
}

// enumCounterpart returns the reader's number for a value, if it knows the
// value. A number that an open enum does not list stands for itself.
func (j judge) enumCounterpart(from, to protoreflect.EnumDescriptor, n enumNumber) (enumNumber, bool) {
	if from.Values().ByNumber(n) == nil {
		return n, true
	}
	was, is := j.writer.enumModels[from.FullName()], j.reader.enumModels[to.FullName()]
	if was == nil || is == nil {
		return n, to.Values().ByNumber(n) != nil
	}
	sent := was.values[slices.IndexFunc(was.values, func(v value) bool { return v.number == int32(n) })]
	isSame := func(v value) bool { return v.id == sent.id }
	switch {
	case was.lineage == is.lineage:
	case j.json && j.farApart:
		text := cmp.Or(sent.jsonName, sent.name)
		isSame = func(v value) bool { return v.jsonName == text || slices.Contains(v.names(), text) }
	default:
		return n, to.Values().ByNumber(n) != nil
	}
	if i := slices.IndexFunc(is.values, isSame); i >= 0 {
		return enumNumber(is.values[i].number), true
	}
	return n, false
}

// typed is one element of a field.
type typed struct {
	fd    protoreflect.FieldDescriptor
	value protoreflect.Value
}

func (j judge) value(written, read typed) error {
	from, to := written.fd, read.fd
	sent, got := written.value, read.value
	switch {
	case from.Message() != nil && to.Message() != nil:
		return j.message(sent.Message(), got.Message())
	case from.Enum() != nil && to.Enum() != nil:
		want, shared := j.enumCounterpart(from.Enum(), to.Enum(), sent.Enum())
		return lossUnless(shared && want == got.Enum(), sent, got)
	case j.json:
		was, is := j.jsonOfValue(j.writer, from, sent), j.jsonOfValue(j.reader, to, got)
		// An enum's parser takes a number as well as a name.
		return lossUnless(sameJSON(was, is) || to.Enum() != nil && sameJSON(was, got.Enum()), was, is)
	case from.Message() != nil && to.Kind() == protoreflect.BytesKind:
		inside := sent.Message().New().Interface()
		err := proto.UnmarshalOptions{Resolver: j.writer.types}.Unmarshal(got.Bytes(), inside)
		return lossUnless(err == nil && proto.Equal(sent.Message().Interface(), inside), sent, got)
	}
	return lossUnless(meaning(sent) == meaning(got), sent, got)
}

// meaning spells a scalar without its type.
func meaning(v protoreflect.Value) string {
	switch scalar := v.Interface().(type) {
	case bool:
		return either(scalar, "1", "0")
	case []byte:
		return string(scalar)
	}
	return v.String()
}
