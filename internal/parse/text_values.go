package parse

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/token"
	"github.com/bufbuild/protocompile/experimental/token/keyword"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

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
	// Reading the file has replaced each byte that is not UTF-8 with RuneError,
	// so two different strings would look alike.
	if strings.ContainsRune(expr.Span().Text(), utf8.RuneError) {
		const remedy = `save the file as UTF-8, or write the byte as an escape such as \xe9`
		r.fail(expr, "this string has a byte that is not UTF-8: %s", remedy)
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
		sign = "-"
		expr = prefixed.Expr()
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
	text, _ := numberText(expr) // What is no number gives "", which ParseInt refuses.
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || !allowed.Contains(int32(n)) {
		if allowed.High == shape.MaxMessageSetNumber {
			allowed.High = shape.MaxFieldNumber // Only a MessageSet goes higher, so name the usual limit.
		}
		r.fail(expr, "expected a number from %s, found %.60s", allowed, expr.Span().Text())
	}
	return int32(n)
}

func (r *textReader) defaultValue(f *shape.Field, expr ast.ExprAny) string {
	hasPresence := f.Cardinality == shape.Optional || f.Cardinality == shape.Required
	if !hasPresence || r.edition == descriptorpb.Edition_EDITION_PROTO3 {
		const reason = "only a single value with explicit presence can, and not in proto3"
		r.fail(expr, "%s cannot have a default: %s", f.Name, reason)
	}
	var text string
	var ok bool
	switch kind := f.Type.Kind; kind {
	case shape.String, shape.Bytes:
		return r.stringValue(expr)
	case unresolved: // Linking looks the name of the value up.
		text = strings.Clone(identifier(expr))
		ok = text != ""
	case shape.Bool:
		text, ok = shape.CanonicalDefault(kind, strconv.FormatBool(r.boolValue(expr)))
	default:
		text, ok = numberText(expr)
		if ok {
			text, ok = shape.CanonicalDefault(kind, text)
		}
	}
	if !ok {
		r.fail(expr, "%.60s is not a value of type %s", expr.Span().Text(), f.Type)
	}
	return text
}
