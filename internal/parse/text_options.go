package parse

import (
	"cmp"
	"iter"
	"strings"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/seq"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// options holds the few options that reach the wire. All others are skipped
// unresolved, which is why their imports need not be present.
type options struct {
	plainFeatures, featuresByFullName *descriptorpb.FeatureSet

	packed       *bool
	jsonName     *string
	enumJSON     *string
	defaultValue ast.ExprAny
	allowAlias   bool
	messageSet   bool
	// raisesMax is set for a MessageSet, unless it is one by the option's full
	// name: protoc gives max its value before it resolves names.
	raisesMax   bool
	mapEntry    bool
	idempotency shape.Idempotency
}

// features returns those that protoc puts in the descriptor. Any that are set by
// the plain name replace all that are set by the full name.
func (o *options) features() *descriptorpb.FeatureSet {
	return cmp.Or(o.plainFeatures, o.featuresByFullName)
}

func (r *textReader) bodyOptions(defs iter.Seq[ast.DefOption]) (set options) {
	for def := range defs {
		r.readOption(&set, def.Option)
	}
	return set
}

func (r *textReader) compactOptions(list ast.CompactOptions) (set options) {
	if !list.IsZero() {
		for option := range seq.Values(list.Entries()) {
			r.readOption(&set, option)
		}
	}
	return set
}

func (r *textReader) readOption(set *options, option ast.Option) {
	first, rest := cutNamePart(withoutBlanks(r.written(option.Path)), r.file.Package)
	value := option.Value
	switch first.option() {
	case featuresOption:
		features := &set.plainFeatures
		if first.isScoped {
			features = &set.featuresByFullName
		}
		*features = cmp.Or(*features, &descriptorpb.FeatureSet{})
		for name, setting := range r.members("google.protobuf.FeatureSet", rest, value) {
			r.readFeature(*features, name, setting)
		}
	case enumJSONOption:
		for name, setting := range r.members("pb.enumvalue.JsonEnumValueOptions", rest, value) {
			if name == "string" {
				set.enumJSON = new(r.stringValue(setting))
			}
		}
	case jsonNameOption:
		set.jsonName = new(r.stringValue(value))
	case defaultOption:
		set.defaultValue = value
	case packedOption:
		set.packed = new(r.boolValue(value))
	case allowAliasOption:
		set.allowAlias = r.boolValue(value)
	case messageSetOption:
		set.messageSet = r.boolValue(value)
		set.raisesMax = set.messageSet && !first.isScoped
	case mapEntryOption:
		set.mapEntry = first.isScoped && r.boolValue(value) // protoc takes it by its full name only.
	case idempotencyOption:
		set.idempotency = shape.Idempotency(r.enumValue(descriptorpb.MethodOptions_IDEMPOTENT.Descriptor(), value))
	}
}

// members yields the fields that an option of a message type sets, with their
// values: the one that the rest of its name gives, or else those in its value.
// It leaves out extensions of the message.
func (r *textReader) members(message shape.Name, rest string, value ast.ExprAny) iter.Seq2[string, ast.ExprAny] {
	return func(yield func(string, ast.ExprAny) bool) {
		if rest != "" {
			part, _ := cutNamePart(rest, r.file.Package)
			if name := part.memberOf(message); name != "" {
				yield(name, value)
			}
			return
		}
		_, literal := cutSign(value) // protoc passes over a sign here.
		if literal.Kind() != ast.ExprKindDict {
			r.fail(value, "expected { ... } as the value of this option")
			return
		}
		for entry := range seq.Values(literal.AsDict().Elements()) {
			name := r.keyOf(entry, message).memberOf(message)
			if name != "" && !yield(name, entry.Value()) {
				return
			}
		}
	}
}

// keyOf returns the key of an entry in a literal of a message.
func (r *textReader) keyOf(entry ast.ExprField, message shape.Name) namePart {
	if entry.Key().Kind() != ast.ExprKindArray {
		return namePart{name: shape.Name(r.identifier(entry.Key()))}
	}
	name := strings.Trim(withoutBlanks(r.written(entry.Key())), "[]")
	return namePart{name: shape.Name(name), isScoped: true, from: message}
}

func (r *textReader) readFeature(set *descriptorpb.FeatureSet, name string, value ast.ExprAny) {
	if !isEdition(r.edition) {
		r.fail(value, "features need an edition; this file declares a syntax")
	}
	features := set.ProtoReflect()
	field := features.Descriptor().Fields().ByName(protoreflect.Name(name))
	if field == nil || field.Enum() == nil {
		r.fail(value, "unknown feature %s", name)
		return
	}
	features.Set(field, protoreflect.ValueOfEnum(r.enumValue(field.Enum(), value)))
}
