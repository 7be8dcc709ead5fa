package compat

import (
	"cmp"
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
	queryWords = strings.Fields("GET LIST SEARCH")
	writeWords = strings.Fields("PATCH UPDATE WRITE")
)

// maskedMessages returns, for each message whose field names may travel in a
// FieldMask, the full name of such a mask.
func maskedMessages(c *shape.Contract) map[shape.Name]shape.Name {
	s := newMaskSpreader(c)
	holders := slices.Clone(s.holders[shape.FieldMask])
	slices.SortFunc(holders, func(a, b *shape.Message) int { return cmp.Compare(a.Name, b.Name) })
	for _, holder := range slices.Compact(holders) {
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
	// Each of these has all for which one step was taken.
	usesDone        map[maskUse]bool
	responsesDone   map[shape.Name]bool
	subMessagesDone map[shape.Name][]shape.Name
}

type maskUse struct {
	holder                        shape.Name
	isForReading, isAboutResponse bool
}

func newMaskSpreader(c *shape.Contract) *maskSpreader {
	s := &maskSpreader{
		contract:        c,
		masked:          map[shape.Name]shape.Name{},
		holders:         holdersIn(c),
		responses:       map[shape.Name][]shape.Name{},
		responsesDone:   map[shape.Name]bool{},
		usesDone:        map[maskUse]bool{},
		subMessagesDone: map[shape.Name][]shape.Name{},
	}
	for _, rpc := range c.RPCs {
		s.responses[rpc.Request.Message] = append(s.responses[rpc.Request.Message], rpc.Response.Message)
	}
	s.inRequests = c.Reached(slices.Collect(maps.Keys(s.responses))...)
	return s
}

func (s *maskSpreader) add(holder *shape.Message, field *shape.Field) {
	mask := field.FullName(holder.Name)
	isForReading := intersects(wordsOf(field.Name), readWords)
	isForWriting := !isForReading && (intersects(wordsOf(field.Name), writeWords) || namesAWrite(holder.Name))
	isAboutResponse := s.inRequests[holder.Name] && !isForWriting
	if isAboutResponse {
		s.coverResponses(holder.Name, mask)
	}
	// Two masks of one message that are for the same use reach the same.
	use := maskUse{holder.Name, isForReading, isAboutResponse}
	if isAboutResponse && isForReading || s.usesDone[use] {
		return
	}
	s.usesDone[use] = true
	beside := s.coverSubMessages(holder, mask)
	if !isAboutResponse && !hasResourceAmong(holder.Name, beside) {
		s.cover([]shape.Name{holder.Name}, mask)
	}
	// A mask among options is about the messages beside those.
	if len(beside) == 0 && !isForReading {
		for _, outer := range s.holders[holder.Name] {
			s.coverSubMessages(outer, mask)
		}
	}
}

// namesAWrite tells UpdateOrderRequest from GetUpdateRequest.
func namesAWrite(request shape.Name) bool {
	name := request.Short()
	return intersects(wordsOf(name), writeWords) && !slices.Contains(queryWords, firstWord(name))
}

// hasResourceAmong reports whether one of a request's sub-messages can be what it is
// about. If none can, as in UpdateUser with only an Address, its own fields are.
func hasResourceAmong(request shape.Name, subMessages []shape.Name) bool {
	namesResource := len(withoutWords(wordsOf(request.Short()), slices.Concat(fillerWords, writeWords))) > 0
	return slices.ContainsFunc(subMessages, func(sub shape.Name) bool {
		return !namesResource || !areUnrelated(request.Short(), sub.Short(), writeWords)
	})
}

// coverSubMessages covers those of a message, and returns them.
func (s *maskSpreader) coverSubMessages(m *shape.Message, mask shape.Name) []shape.Name {
	if _, isDone := s.subMessagesDone[m.Name]; !isDone {
		names := s.subMessages(m)
		s.subMessagesDone[m.Name] = names
		s.cover(slices.Clone(names), mask)
	}
	return s.subMessagesDone[m.Name]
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
		if request := pending[0]; !s.responsesDone[request] {
			s.responsesDone[request] = true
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
