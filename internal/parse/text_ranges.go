package parse

import (
	"math"

	"github.com/bufbuild/protocompile/experimental/ast"
	"github.com/bufbuild/protocompile/experimental/seq"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

var (
	usualFieldNumbers = shape.Range{Low: 1, High: shape.MaxFieldNumber}
	// anyFieldNumber has those that a MessageSet may use, and any message may reserve.
	anyFieldNumber = shape.Range{Low: 1, High: shape.MaxMessageSetNumber}
	anyInt32       = shape.Range{Low: math.MinInt32, High: math.MaxInt32}
)

// rangeLimits says what the ranges of a statement may hold.
type rangeLimits struct {
	allowed shape.Range
	// max is what that word stands for.
	max int32
}

var enumLimits = rangeLimits{allowed: anyInt32, max: anyInt32.High}

// messageLimits returns the limits on what a message reserves, and on what it
// keeps for extensions.
func messageLimits(set *options) (reserved, extensions rangeLimits) {
	reserved = rangeLimits{allowed: anyFieldNumber, max: usualFieldNumbers.High}
	if set.raisesMax {
		reserved.max = anyFieldNumber.High
	}
	extensions = reserved
	if !set.messageSet {
		extensions.allowed = usualFieldNumbers
	}
	return reserved, extensions
}

// readRanges reads a reserved or an extensions statement.
func (r *textReader) readRanges(decl ast.DeclRange, limits rangeLimits, into *shape.Reserved) {
	var names []string
	var numbers []shape.Range
	for expr := range seq.Values(decl.Ranges()) {
		switch {
		case expr.Kind() == ast.ExprKindPath:
			names = append(names, r.identifier(expr))
		case r.isString(expr) && isEdition(r.edition):
			r.fail(expr, "in an edition, a reserved name has no quotes")
		case r.isString(expr):
			names = append(names, r.stringValue(expr))
		default:
			numbers = append(numbers, r.readRange(expr, limits))
		}
		if names != nil && numbers != nil {
			r.fail(expr, "names and numbers cannot share a statement")
		}
	}
	into.Names = append(into.Names, names...)
	into.Numbers = append(into.Numbers, numbers...)
}

func (r *textReader) readRange(expr ast.ExprAny, limits rangeLimits) shape.Range {
	if expr.Kind() != ast.ExprKindRange {
		n := r.number(expr, limits.allowed)
		return shape.Range{Low: n, High: n}
	}
	start, end := expr.AsRange().Bounds()
	span := shape.Range{Low: r.number(start, limits.allowed), High: limits.max}
	if r.identifier(end) != "max" {
		span.High = r.number(end, limits.allowed)
	}
	if span.High < span.Low {
		r.fail(expr, "the range ends before it starts")
	}
	return span
}
