package compat

import (
	"maps"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// A schema does not say which message the paths of a FieldMask are about, so this
// file goes by the usual forms. A mask is about the messages beside it, or about the
// response to the request that holds it. Its name may tell which.

var (
	readWords  = strings.Fields("READ RESPONSE RETURN")
	writeWords = strings.Fields("PATCH UPDATE WRITE")
)

// maskedMessages returns, for each message whose field names may travel in a
// FieldMask, the full name of such a mask.
func maskedMessages(c *shape.Contract) map[shape.Name]shape.Name {
	s := newMaskSpreader(c)
	for _, name := range slices.Sorted(maps.Keys(c.Messages)) {
		holder := c.Messages[name]
		for i := range holder.Fields {
			if f := &holder.Fields[i]; f.Type.Name == shape.FieldMask {
				s.add(holder, f)
			}
		}
	}
	return s.masked
}

// maskSpreader visits each message once in each direction, however many masks there are.
type maskSpreader struct {
	contract *shape.Contract
	masked   map[shape.Name]shape.Name

	holders    map[shape.Name][]*shape.Message
	responses  map[shape.Name][]shape.Name
	inRequests map[shape.Name]bool
	// climbed and opened have the messages whose responses, and whose sub-messages, are covered.
	climbed, opened map[shape.Name]bool
}

func newMaskSpreader(c *shape.Contract) *maskSpreader {
	s := &maskSpreader{
		contract:  c,
		masked:    map[shape.Name]shape.Name{},
		holders:   holdersIn(c),
		responses: map[shape.Name][]shape.Name{},
		climbed:   map[shape.Name]bool{},
		opened:    map[shape.Name]bool{},
	}
	for _, rpc := range c.RPCs {
		s.responses[rpc.Request.Message] = append(s.responses[rpc.Request.Message], rpc.Response.Message)
	}
	s.inRequests = c.Reached(slices.Collect(maps.Keys(s.responses))...)
	return s
}

func (s *maskSpreader) add(holder *shape.Message, field *shape.Field) {
	mask := field.FullName(holder.Name)
	isForReading := sharesWord(wordsOf(field.Name), readWords)
	isForWriting := !isForReading && sharesWord(wordsOf(field.Name+"_"+holder.Name.Short()), writeWords)
	if s.inRequests[holder.Name] && !isForWriting {
		s.coverResponses(holder.Name, mask)
		if isForReading {
			return
		}
	}
	if s.opened[holder.Name] {
		return
	}
	s.opened[holder.Name] = true
	beside := s.subMessages(holder)
	s.cover(beside, mask)
	// With no message beside it and no response to be about, it is about its own message.
	if len(beside) == 0 && (isForWriting || !s.inRequests[holder.Name]) {
		s.cover([]shape.Name{holder.Name}, mask)
	}
}

func (s *maskSpreader) subMessages(m *shape.Message) (names []shape.Name) {
	for i := range m.Fields {
		if name := m.Fields[i].Type.Name; s.contract.Messages[name] != nil {
			names = append(names, name)
		}
	}
	return names
}

// coverResponses covers the response of each rpc whose request holds a message.
func (s *maskSpreader) coverResponses(name, mask shape.Name) {
	for pending := []shape.Name{name}; len(pending) > 0; pending = pending[1:] {
		if request := pending[0]; !s.climbed[request] {
			s.climbed[request] = true
			s.cover(slices.Clone(s.responses[request]), mask)
			for _, holder := range s.holders[request] {
				pending = append(pending, holder.Name)
			}
		}
	}
}

// cover enters a mask for the pending messages and all within them, since a path may go deep.
func (s *maskSpreader) cover(pending []shape.Name, mask shape.Name) {
	for ; len(pending) > 0; pending = pending[1:] {
		if m := s.contract.Messages[pending[0]]; m != nil && s.masked[m.Name] == "" {
			s.masked[m.Name] = mask
			pending = append(pending, s.subMessages(m)...)
		}
	}
}
