package lockfile

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/parallel"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Parse reads frozen text that holds one package, or several in a row. Errors
// are of type *shape.Error, and give file as the place.
func Parse(file, text string) (*shape.Contract, error) {
	sections, err := parseSections(file, text)
	if err != nil {
		return nil, err
	}
	return assemble(sections)
}

// Contract reads the texts as Parse would. Positions name the file that each
// package would have in a frozen folder.
func (t Texts) Contract(ctx context.Context) (*shape.Contract, error) {
	sections, errs := parallel.Map(ctx, slices.Sorted(maps.Keys(t)), func(pkg shape.Name) ([]*section, error) {
		return parseSections(freeFileName(pkg, nil), t[pkg])
	})
	if errs != nil {
		return nil, errs[0]
	}
	return assemble(slices.Concat(sections...))
}

func parseSections(file, text string) ([]*section, error) {
	var r reader
	return r.read(file, text)
}

// reader splits frozen text into one section for each package.
type reader struct {
	sections []*section
	// current is nil before the first package line.
	current *section
	// wantPackage is set between a version line and its package line.
	wantPackage bool
	location    location
	// limiter is nil for trusted text.
	limiter *limiter
}

func (r *reader) read(file, text string) ([]*section, error) {
	pos := shape.Pos{File: file}
	for raw := range strings.Lines(text) {
		pos.Line++
		l := line{rest: strings.TrimSpace(raw), pos: pos}
		if r.limiter != nil {
			if err := r.limiter.check(l); err != nil {
				return nil, err
			}
		}
		if l.isBlankOrComment() {
			r.readComment(l.rest)
			continue
		}
		r.location.applyTo(&l)
		if isConflictMarker(raw) {
			l.fail("unresolved merge conflict: settle it with wirefreeze freeze --base BRANCH, " +
				"naming the branch that you merge into")
		} else {
			r.readFact(&l)
		}
		if err := l.finish(); err != nil {
			return nil, err
		}
	}
	if r.wantPackage || r.current == nil {
		pos.Line = max(pos.Line, 1)
		return nil, shape.Errorf(pos, "the frozen file is empty or cut short: restore it from version control")
	}
	for _, s := range r.sections {
		if err := s.complete(); err != nil {
			return nil, err
		}
	}
	return r.sections, nil
}

func (r *reader) readFact(l *line) {
	switch keyword := l.word(); {
	case r.wantPackage:
		r.current = newSection(l.packageName(keyword), l.pos)
		r.sections = append(r.sections, r.current)
		r.wantPackage = false
	case keyword == "wirefreeze":
		l.version()
		r.wantPackage = true
	case r.current == nil:
		l.fail("not a frozen file: it must start with %q", "wirefreeze 1")
	default:
		l.pkg = r.current.pkg
		r.current.add(keyword, l)
	}
}

// isConflictMarker reports whether a line starts as the markers of git do.
func isConflictMarker(text string) bool {
	const length = 7
	if len(text) < length || strings.IndexByte("<=>|", text[0]) < 0 {
		return false
	}
	return strings.Count(text[:length], text[:1]) == length
}
