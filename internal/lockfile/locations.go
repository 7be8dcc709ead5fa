package lockfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Located text has a comment before each declaration that says where in the
// sources it stands, so that the service can point there without having them:
//
//	#@ LINE COLUMN ["FILE" [editions]] [service NAME]
//
// The file holds until another is given. With "service" the comment locates
// that service, and not the next line.
const locationPrefix = "#@ "

// FormatLocated is Format, joined, with the source position of each element.
func FormatLocated(c *shape.Contract) string {
	ws := writers{located: true, byPackage: map[shape.Name]*writer{}}
	for _, name := range slices.Sorted(maps.Keys(c.Services)) {
		w := ws.of(name.Parent(), name)
		w.locate(c.Services[name], false, "service", string(name))
	}
	return ws.contract(c).Join()
}

func (w *writer) locate(pos shape.Pos, editions bool, words ...string) {
	if !w.located || pos.File == "" {
		return
	}
	w.WriteString(locationPrefix + strconv.Itoa(int(pos.Line)) + " " + strconv.Itoa(int(pos.Column)))
	if pos.File != w.file || editions && !w.editions {
		w.file, w.editions = pos.File, editions
		w.words(strconv.Quote(pos.File), when(editions, "editions"))
	}
	w.words(words...)
	w.end()
}

// location is what the comments so far say about the next line.
type location struct {
	pos      shape.Pos
	editions bool
	pending  bool
}

// read takes a comment that is not a location for an ordinary one.
func (at *location) read(comment string, s *section) {
	rest, ok := strings.CutPrefix(comment, locationPrefix)
	if !ok || s == nil {
		return
	}
	l, next := line{rest: rest}, *at
	next.pos.Line, next.pos.Column = l.number(), l.number()
	if l.atQuote() {
		next.pos.File, next.editions = l.quoted(), l.take("editions")
	}
	var service string
	if next.pending = !l.take("service"); !next.pending {
		service = l.word()
	}
	if l.finish() != nil || next.pos.File == "" || next.pos.Line < 0 || next.pos.Column < 0 {
		return
	}
	if *at = next; service != "" {
		s.services = append(s.services, member[struct{}]{owner: shape.Name(service), pos: at.pos})
	}
}
