package parse

import (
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
	features     *descriptorpb.FeatureSet
	packed       *bool
	jsonName     *string
	enumJSON     *string
	defaultValue ast.ExprAny
	allowAlias   bool
	messageSet   bool
	idempotency  shape.Idempotency
}

const enumJSONOption = "(pb.enumvalue.json)"

func (r *textReader) bodyOptions(defs iter.Seq[ast.DefOption]) (set options) {
	for def := range defs {
		r.readOption(&set, optionName(def.Path), def.Value)
	}
	return set
}

func (r *textReader) compactOptions(list ast.CompactOptions) (set options) {
	if !list.IsZero() {
		for option := range seq.Values(list.Entries()) {
			r.readOption(&set, optionName(option.Path), option.Value)
		}
	}
	return set
}

func optionName(path ast.Path) string {
	return strings.Replace(path.Canonicalized(), "(.", "(", 1)
}

func (r *textReader) readOption(set *options, name string, value ast.ExprAny) {
	switch name {
	case "features", enumJSONOption:
		if value.Kind() != ast.ExprKindDict {
			r.fail(value, "expected { ... } as the value of %s", name)
			return
		}
		for entry := range seq.Values(value.AsDict().Elements()) {
			if key := identifier(entry.Key()); key != "" {
				r.readOption(set, name+"."+key, entry.Value())
			}
		}
	case enumJSONOption + ".string":
		set.enumJSON = new(r.stringValue(value))
	case "json_name":
		set.jsonName = new(r.stringValue(value))
	case "default":
		set.defaultValue = value
	case "packed":
		set.packed = new(r.boolValue(value))
	case "allow_alias":
		set.allowAlias = r.boolValue(value)
	case "message_set_wire_format":
		set.messageSet = r.boolValue(value)
	case "idempotency_level":
		set.idempotency = shape.Idempotency(r.enumValue(descriptorpb.MethodOptions_IDEMPOTENT.Descriptor(), value))
	default:
		if feature, ok := strings.CutPrefix(name, "features."); ok && !strings.HasPrefix(feature, "(") {
			r.readFeature(set, feature, value)
		}
	}
}

func (r *textReader) readFeature(set *options, name string, value ast.ExprAny) {
	if !isEdition(r.edition) {
		r.fail(value, "features need an edition; this file declares a syntax")
	}
	if set.features == nil {
		set.features = &descriptorpb.FeatureSet{}
	}
	features := set.features.ProtoReflect()
	field := features.Descriptor().Fields().ByName(protoreflect.Name(name))
	if field == nil || field.Enum() == nil {
		r.fail(value, "unknown feature %s", name)
		return
	}
	features.Set(field, protoreflect.ValueOfEnum(r.enumValue(field.Enum(), value)))
}
