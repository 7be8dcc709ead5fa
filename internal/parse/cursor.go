package parse

import (
	"strings"
	"unicode/utf8"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// cursor turns offsets into positions. It moves on from the last one asked for,
// so a walk through a file reads the text once.
type cursor struct {
	text   string
	offset int
	pos    shape.Pos
}

func newCursor(path, text string) cursor {
	return cursor{text: text, pos: shape.Pos{File: path, Line: 1, Column: 1}}
}

func (c *cursor) moveTo(offset int) shape.Pos {
	offset = min(offset, len(c.text))
	if offset < c.offset {
		c.rewind(offset)
	}
	passed := c.text[c.offset:offset]
	if lastBreak := strings.LastIndexByte(passed, '\n'); lastBreak >= 0 {
		c.pos.Line += int32(strings.Count(passed, "\n"))
		c.pos.Column = 1
		passed = passed[lastBreak+1:]
	}
	c.pos.Column += int32(utf8.RuneCountInString(passed))
	c.offset = offset
	return c.pos
}

// rewind goes back to an offset on the same line, or else to the start of its line.
func (c *cursor) rewind(offset int) {
	passed := c.text[offset:c.offset]
	lines := strings.Count(passed, "\n")
	if lines == 0 {
		c.pos.Column -= int32(utf8.RuneCountInString(passed))
		c.offset = offset
		return
	}
	c.pos.Line -= int32(lines)
	c.pos.Column = 1
	c.offset = strings.LastIndexByte(c.text[:offset], '\n') + 1
}
