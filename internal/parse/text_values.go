package parse

import (
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/source"
	"github.com/bufbuild/protocompile/experimental/token/keyword"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// written returns a node as the file has it. The tree may hold a stand-in.
func (r *textReader) written(node source.Spanner) string {
	span := node.Span()
	if span.End <= span.Start {
		return ""
	}
	start := r.parsed.original(span.Start)
	end := r.parsed.original(span.End-1) + 1
	_, stringsEnd := readStrings(r.text, start) // The stand-in for strings is shorter than they are.
	return r.text[start:max(end, stringsEnd)]
}

// shown is written for an error message.
func (r *textReader) shown(node source.Spanner) string {
	return strings.ToValidUTF8(r.written(node), "\uFFFD")
}

// nameOf returns a copy, so that the name does not keep the source in memory.
func (r *textReader) nameOf(path ast.Path) string {
	return strings.Clone(withoutBlanks(r.written(path)))
}

// identifier returns the name that expr consists of, or "".
func (r *textReader) identifier(expr ast.ExprAny) string {
	if expr.Kind() != ast.ExprKindPath {
		return ""
	}
	return r.nameOf(expr.AsPath().Path)
}

func (r *textReader) enumValue(enum protoreflect.EnumDescriptor, expr ast.ExprAny) protoreflect.EnumNumber {
	value := enum.Values().ByName(protoreflect.Name(r.identifier(expr)))
	if n, ok := r.int32Value(expr); ok {
		value = enum.Values().ByNumber(protoreflect.EnumNumber(n))
	}
	if value == nil {
		r.fail(expr, "%.60s is not a value of %s", r.shown(expr), enum.Name())
		return 0
	}
	return value.Number()
}

func (r *textReader) isString(expr ast.ExprAny) bool {
	written := r.written(expr)
	return written != "" && isQuote(written[0]) && expr.Kind() != ast.ExprKindRange
}

func (r *textReader) stringValue(expr ast.ExprAny) string {
	if !r.isString(expr) {
		r.fail(expr, "expected a string in quotes")
		return ""
	}
	value, _ := readStrings(r.written(expr), 0)
	return strings.Clone(value)
}

func (r *textReader) boolValue(expr ast.ExprAny) bool {
	word := r.identifier(expr)
	if word != "true" && word != "false" {
		r.fail(expr, "expected true or false")
	}
	return word == "true"
}

// cutSign splits a minus sign, if there is one, from what follows it.
func cutSign(expr ast.ExprAny) (sign string, operand ast.ExprAny) {
	if prefixed := expr.AsPrefixed(); !prefixed.IsZero() && prefixed.Prefix() == keyword.Sub {
		return "-", prefixed.Expr()
	}
	return "", expr
}

// integerText returns an integer in decimal, whatever its base.
func (r *textReader) integerText(expr ast.ExprAny) (string, bool) {
	sign, literal := cutSign(expr)
	n, ok := integerValue(r.written(literal))
	return sign + strconv.FormatUint(n, 10), ok
}

// floatText returns a number as one of a float or double field, in decimal.
func (r *textReader) floatText(expr ast.ExprAny, kind shape.Kind) (string, bool) {
	sign, literal := cutSign(expr)
	f, ok := doubleValue(r.written(literal))
	if kind == shape.Float {
		f = narrow(f)
	}
	if sign != "" {
		f = -f
	}
	return strconv.FormatFloat(f, 'g', -1, kind.Bits()), ok
}

func (r *textReader) int32Value(expr ast.ExprAny) (int32, bool) {
	text, ok := r.integerText(expr)
	n, err := strconv.ParseInt(text, 10, 32)
	return int32(n), ok && err == nil
}

func (r *textReader) number(expr ast.ExprAny, allowed shape.Range) int32 {
	n, ok := r.int32Value(expr)
	if !ok || !allowed.Contains(n) {
		if allowed == anyFieldNumber {
			allowed = usualFieldNumbers // Few numbers go higher, so name the usual limit.
		}
		r.fail(expr, "expected a number from %s, found %.60s", allowed, r.shown(expr))
	}
	return n
}

func (r *textReader) defaultValue(f *shape.Field, expr ast.ExprAny) string {
	hasPresence := f.Cardinality == shape.Optional || f.Cardinality == shape.Required
	if !hasPresence || r.edition == descriptorpb.Edition_EDITION_PROTO3 {
		const reason = "only a single value with explicit presence can, and not in proto3"
		r.fail(expr, "%s cannot have a default: %s", f.Name, reason)
	}
	var text string
	var ok bool
	switch kind := f.Type.Kind; {
	case kind == shape.String || kind == shape.Bytes:
		return r.stringValue(expr)
	case kind == unresolved: // Linking looks the name of the value up.
		text = r.identifier(expr)
		ok = text != ""
	case kind == shape.Bool:
		text = strconv.FormatBool(r.boolValue(expr))
		ok = true
	case kind.IsFloat():
		text, ok = r.floatText(expr, kind)
	default:
		text, ok = r.integerText(expr)
	}
	if ok && f.Type.Kind != unresolved {
		text, ok = shape.CanonicalDefault(f.Type.Kind, text)
	}
	if !ok {
		r.fail(expr, "%.60s is not a value of type %s", r.shown(expr), f.Type)
	}
	return text
}
