package parse

import (
	"errors"
	"strings"
)

// compacted is a file without the parts that can neither reach the wire nor be
// malformed: comments, needless white space and plain annotations. They are most
// of a real file, and the parser's time grows with the number of tokens.
type compacted struct {
	text string
	// jumps has an entry for each place where text goes on after a cut.
	jumps []jump
	// passed counts the jumps up to the offset that was last asked for.
	passed int
}

// jump pairs an offset in the compacted text with the same place in the file.
type jump struct{ here, original int32 }

// original returns the offset in the file of an offset in the text. It moves on
// from the last one asked for, which is seldom far away.
func (c *compacted) original(offset int) int {
	for c.passed < len(c.jumps) && int(c.jumps[c.passed].here) <= offset {
		c.passed++
	}
	for c.passed > 0 && int(c.jumps[c.passed-1].here) > offset {
		c.passed--
	}
	if c.passed == 0 {
		return offset
	}
	last := c.jumps[c.passed-1]
	return offset + int(last.original-last.here)
}

// compact takes respelled text. It also enforces the limits, and refuses what the
// parser would overlook. With an error it returns the offset of the fault.
func compact(text string) (c compacted, offset int, err error) {
	if at := runawayComment(text); at >= 0 {
		return c, at, errCR
	}
	var (
		limits limiter
		place  place
		// end is the offset after the last token, and copied that of the first byte not yet kept or cut.
		end, copied int
		// last and beforeLast are the first bytes of the last two tokens.
		last, beforeLast byte
		inOption         bool
	)
	kept := make([]byte, 0, len(text)/4)
	c.jumps = make([]jump, 0, len(text)/32)
	for {
		start := blankEnd(text, end)
		afterNumber := beforeLast == '=' && isDigit(last)
		if afterNumber && !inOption {
			start = annotationsEnd(text, start)
		}
		if start == len(text) {
			c.text = string(append(kept, text[copied:end]...))
			return c, 0, nil
		}
		if start > end {
			kept = append(kept, text[copied:end]...)
			if end > 0 && !needNoSpace(text[end-1], text[start]) {
				kept = append(kept, ' ')
			}
			c.jumps = append(c.jumps, jump{int32(len(kept)), int32(start)})
			copied = start
		}
		if err := limits.next(text[start]); err != nil {
			return c, start, err
		}
		if err := place.refuseStray(text[start:]); err != nil {
			return c, start, err
		}
		end = tokenEnd(text, start)
		place.pass(text[start])
		beforeLast = last
		last = text[start]
		if last == ';' {
			inOption = false
		} else if text[start:end] == "option" {
			inOption = true
		}
	}
}

var (
	errNUL = errors.New("the file has a NUL byte: if it is UTF-16 without a byte order mark, save it as UTF-8")
	errCR  = errors.New("lines end in CR alone, which does not end a comment: save the file with LF or CRLF")
)

// checkBytes refuses a file that is too large, or was saved in a way that hides
// its declarations.
func checkBytes(text string) (offset int, err error) {
	if len(text) > MaxFileSize {
		return 0, errTooLarge
	}
	// The parser overlooks a NUL in some places, and protoc refuses it in all.
	if at := strings.IndexByte(text, 0); at >= 0 {
		return at, errNUL
	}
	return 0, nil
}

// runawayComment returns the offset of the first line comment if lines end in CR
// alone, or else -1. That comment runs to the end of the file, for protoc too.
func runawayComment(text string) int {
	_, comment, _ := strings.Cut(strings.TrimSpace(text), "//")
	if !strings.Contains(comment, "\n") && strings.Contains(comment, "\r") {
		return strings.Index(text, "//")
	}
	return -1
}

// needNoSpace reports whether two tokens, by the bytes that face each other, are
// the same two without a space between them.
func needNoSpace(left, right byte) bool {
	const delimiters = ";,{}[]()"
	if strings.IndexByte(delimiters, left) >= 0 || strings.IndexByte(delimiters, right) >= 0 {
		return true
	}
	if left == '=' {
		return isWordByte(right) || right == '"'
	}
	return right == '=' && isWordByte(left)
}
