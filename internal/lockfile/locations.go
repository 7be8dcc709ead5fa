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
//	#@ LINE COLUMN ["FILE" [editions]] [oneof | service NAME]
//
// The file holds until another is given. With "service" the comment locates
// that service, and not the next line. With "oneof" that line is a field in a oneof of one.
const locationPrefix = "#@ "

// FormatLocated is Format, joined, with the source position of each element. It
// also names the packages of a contract that defines nothing.
func FormatLocated(c *shape.Contract) string {
	f := newFormatter(c)
	f.located = true
	for pkg := range c.EmptyPackages {
		f.writerFor(pkg, "")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Services)) {
		w := f.writerFor(name.Parent(), name)
		w.locate(c.Services[name], false, "service", string(name))
	}
	return f.texts().Join()
}

// locate writes a location comment that ends in words, if the text is located
// and the position is known.
func (w *writer) locate(pos shape.Pos, editions bool, words ...string) {
	if !w.located || pos.File == "" {
		return
	}
	w.WriteString(locationPrefix + strconv.Itoa(int(pos.Line)) + " " + strconv.Itoa(int(pos.Column)))
	// Only messages and enums know that their file has an edition, so a file
	// may be given a second time to say so.
	if pos.File != w.file || editions && !w.editions {
		w.file = pos.File
		w.editions = editions
		w.words(strconv.Quote(pos.File), when(editions, "editions"))
	}
	w.words(words...)
	w.end()
}

// location is what the last location comment said.
type location struct {
	pos               shape.Pos
	editions, inOneof bool
	// pending is set while the location waits for the fact that it is about.
	pending bool
}

// applyTo gives a fact the position in the sources that a comment gave for it.
func (at *location) applyTo(l *line) {
	if at.pending {
		l.pos = at.pos
		l.editions = at.editions
		l.inOneof = at.inOneof
		at.pending = false
	}
}

// readComment notes a location. It skips any other comment, and a malformed location.
func (r *reader) readComment(comment string) {
	rest, isLocation := strings.CutPrefix(comment, locationPrefix)
	if !isLocation || r.current == nil {
		return
	}
	l := line{rest: rest}
	next := r.location
	next.pos.Line = l.number()
	next.pos.Column = l.number()
	if l.atQuote() {
		next.pos.File = l.quoted()
		next.editions = l.take("editions")
	}
	next.inOneof = l.take("oneof")
	var service shape.Name
	isService := l.take("service")
	if isService {
		service = shape.Name(l.word())
	}
	if l.finish() != nil || next.pos.File == "" || next.pos.Line < 0 || next.pos.Column < 0 {
		return
	}
	next.pending = !isService
	r.location = next
	if service != "" {
		r.current.services[service] = next.pos
	}
}
