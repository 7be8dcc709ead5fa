package parse

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/seq"
	"github.com/bufbuild/protocompile/experimental/token"
	"github.com/bufbuild/protocompile/experimental/token/keyword"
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
	if r.edition < descriptorpb.Edition_EDITION_2023 {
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

func (r *textReader) enumValue(enum protoreflect.EnumDescriptor, expr ast.ExprAny) protoreflect.EnumNumber {
	value := enum.Values().ByName(protoreflect.Name(identifier(expr)))
	if text, ok := numberText(expr); ok {
		if n, err := strconv.ParseInt(text, 10, 32); err == nil {
			value = enum.Values().ByNumber(protoreflect.EnumNumber(n))
		}
	}
	if value == nil {
		r.fail(expr, "%.60s is not a value of %s", expr.Span().Text(), enum.Name())
		return 0
	}
	return value.Number()
}

// identifier returns the name that expr consists of, or "".
func identifier(expr ast.ExprAny) string {
	if expr.Kind() != ast.ExprKindPath {
		return ""
	}
	return expr.AsPath().Canonicalized()
}

func isString(expr ast.ExprAny) bool {
	return expr.Kind() == ast.ExprKindLiteral && expr.AsLiteral().Kind() == token.String
}

func (r *textReader) stringValue(expr ast.ExprAny) string {
	if !isString(expr) {
		r.fail(expr, "expected a string in quotes")
		return ""
	}
	// Reading the file has put this in place of each such byte, so two of them would look alike.
	if strings.ContainsRune(expr.Span().Text(), utf8.RuneError) {
		r.fail(expr, `this string has a byte that is not UTF-8: save the file as UTF-8, or write the byte as an escape such as \xe9`)
	}
	return strings.Clone(expr.AsLiteral().AsString().Text())
}

func (r *textReader) boolValue(expr ast.ExprAny) bool {
	word := identifier(expr)
	if word != "true" && word != "false" {
		r.fail(expr, "expected true or false")
	}
	return word == "true"
}

// numberText returns a numeric literal in decimal, whatever its base.
func numberText(expr ast.ExprAny) (string, bool) {
	sign := ""
	if prefixed := expr.AsPrefixed(); !prefixed.IsZero() && prefixed.Prefix() == keyword.Sub {
		sign, expr = "-", prefixed.Expr()
	}
	if word := identifier(expr); word == "inf" || word == "nan" {
		return sign + word, true
	}
	if expr.Kind() != ast.ExprKindLiteral || expr.AsLiteral().Kind() != token.Number {
		return "", false
	}
	number := expr.AsLiteral().AsNumber()
	if n, exact := number.Int(); exact && !number.IsFloat() {
		return sign + strconv.FormatUint(n, 10), true
	}
	f, _ := number.Float() // The nearest double is what compilers use.
	return sign + strings.TrimPrefix(strconv.FormatFloat(f, 'e', -1, 64), "+"), true
}

func (r *textReader) number(expr ast.ExprAny, allowed shape.Range) int32 {
	text, _ := numberText(expr)
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || !allowed.Contains(int32(n)) {
		if allowed.High == shape.MaxMessageSetNumber {
			allowed.High = shape.MaxFieldNumber // The limit that nearly everybody is under.
		}
		r.fail(expr, "expected a number from %s, found %.60s", allowed, expr.Span().Text())
	}
	return int32(n)
}

func (r *textReader) defaultValue(f *shape.Field, expr ast.ExprAny) string {
	if f.Cardinality != shape.Optional && f.Cardinality != shape.Required || r.edition == descriptorpb.Edition_EDITION_PROTO3 {
		r.fail(expr, "%s cannot have a default: only a single value with explicit presence can, and not in proto3", f.Name)
	}
	var text string
	var ok bool
	switch kind := f.Type.Kind; kind {
	case shape.String, shape.Bytes:
		return r.stringValue(expr)
	case 0:
		text = strings.Clone(identifier(expr))
		ok = text != ""
	case shape.Bool:
		text, ok = shape.CanonicalDefault(kind, strconv.FormatBool(r.boolValue(expr)))
	default:
		if text, ok = numberText(expr); ok {
			text, ok = shape.CanonicalDefault(kind, text)
		}
	}
	if !ok {
		r.fail(expr, "%.60s is not a value of type %s", expr.Span().Text(), f.Type)
	}
	return text
}
