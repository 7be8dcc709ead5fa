package parse

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// This file gives literals the values that protoc gives them. The parser's own
// values differ, grossly so for some floats, and are never used.

// integerValue reads a decimal, octal or hexadecimal literal without a sign.
func integerValue(literal string) (uint64, bool) {
	base := 10
	switch {
	case strings.HasPrefix(literal, "0x") || strings.HasPrefix(literal, "0X"):
		base = 16
		literal = literal[2:]
	case strings.HasPrefix(literal, "0"):
		base = 8
	}
	n, err := strconv.ParseUint(literal, base, 64)
	return n, err == nil
}

var decimalNumber = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// isFloatLiteral reports whether a token is a number with a point or an exponent.
func isFloatLiteral(token string) bool {
	return strings.ContainsAny(token, ".eE") && decimalNumber.MatchString(token)
}

// doubleValue reads any number without a sign as the nearest double.
func doubleValue(literal string) (float64, bool) {
	if n, ok := integerValue(literal); ok {
		return float64(n), true
	}
	isLongDecimal := !strings.HasPrefix(literal, "0") && decimalNumber.MatchString(literal)
	if !isLongDecimal && !isFloatLiteral(literal) && literal != "inf" && literal != "nan" {
		return 0, false
	}
	f, err := strconv.ParseFloat(literal, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange) // An overflow gives infinity.
}

// narrow rounds a double that is not negative to a float. protoc rounds a float's
// literal twice in this way, which at times misses the float that is nearest.
func narrow(f float64) float64 {
	const halfwayToInfinity = 0x1p128 - 0x1p103
	if f > halfwayToInfinity {
		return math.Inf(1)
	}
	return float64(float32(min(f, math.MaxFloat32)))
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// readStrings joins the values of the adjacent string literals at i, up to the
// first that is not valid. It also returns the offset after the last that is.
func readStrings(text string, i int) (value string, end int) {
	var pieces []string
	end = i
	for i < len(text) && isQuote(text[i]) {
		next := stringEnd(text, i)
		piece, ok := unquote(text[i:next])
		if !ok {
			break
		}
		pieces = append(pieces, piece)
		end = next
		i = blankEnd(text, end)
	}
	return strings.Join(pieces, ""), end
}

// unquote returns the bytes of one string literal, which need not be UTF-8.
func unquote(literal string) (string, bool) {
	rest, closed := strings.CutSuffix(literal[1:], literal[:1])
	if !closed || strings.Contains(rest, "\n") {
		return "", false
	}
	if !strings.Contains(rest, `\`) {
		return rest, true
	}
	var value []byte
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		value = append(value, plain...)
		if !found {
			return string(value), true
		}
		meaning, length := readEscape(escape)
		if length == 0 {
			return "", false
		}
		value = append(value, meaning...)
		rest = escape[length:]
	}
}

// readEscape takes the text after a backslash. It returns what the escape stands
// for and how much of the text it takes, which is nothing if it is not valid.
func readEscape(text string) (meaning []byte, length int) {
	const (
		letters  = `abfnrtv\?'"`
		meanings = "\a\b\f\n\r\t\v\\?'\""
	)
	if text == "" {
		return nil, 0
	}
	if i := strings.IndexByte(letters, text[0]); i >= 0 {
		return []byte{meanings[i]}, 1
	}
	switch text[0] {
	case 'u', 'U':
		return readUnicodeEscape(text)
	case 'x', 'X':
		n, digits := leadingDigits(text[1:], 16, 2)
		if digits == 0 {
			return nil, 0
		}
		return []byte{byte(n)}, 1 + digits
	}
	n, digits := leadingDigits(text, 8, 3)
	return []byte{byte(n)}, digits // From \400 on, the highest bit is lost.
}

// readUnicodeEscape is readEscape for \u and \U. It joins a surrogate pair.
func readUnicodeEscape(text string) (meaning []byte, length int) {
	const largest = 0x1fffff
	want := 4
	if text[0] == 'U' {
		want = 8
	}
	n, digits := leadingDigits(text[1:], 16, want)
	if digits < want || n > largest {
		return nil, 0
	}
	length = 1 + digits
	if next, ok := strings.CutPrefix(text[length:], `\u`); ok {
		second, _ := leadingDigits(next, 16, 4)
		if joined := utf16.DecodeRune(rune(n), rune(second)); joined != utf8.RuneError {
			return utf8.AppendRune(nil, joined), length + len(`\u0000`)
		}
	}
	return encodeCodePoint(rune(n)), length
}

// encodeCodePoint is UTF-8, and what protoc does with the numbers that UTF-8 lacks.
func encodeCodePoint(r rune) []byte {
	switch {
	case r > utf8.MaxRune:
		return fmt.Appendf(nil, `\U%08x`, r)
	case utf16.IsSurrogate(r):
		return []byte{0xe0 | byte(r>>12), 0x80 | byte(r>>6)&0x3f, 0x80 | byte(r)&0x3f}
	}
	return utf8.AppendRune(nil, r)
}

// leadingDigits returns the value of the digits that text starts with, up to a
// limit, and how many there are.
func leadingDigits(text string, base, limit int) (value uint64, count int) {
	for count = min(limit, len(text)); count > 0; count-- {
		if n, err := strconv.ParseUint(text[:count], base, 64); err == nil {
			return n, count
		}
	}
	return 0, 0
}
