package web

import (
	"context"
	"fmt"
	"maps"
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// revisionPage is a frozen contract, to browse and search.
type revisionPage struct {
	*api.Revision
	Shape *shape.Contract
	At    address

	placesByType map[shape.Name][]shape.Name
}

func (v *visit) pathRevision(ctx context.Context) (contract string, number int64, err error) {
	found, err := v.pathContract(ctx)
	if err != nil {
		return "", 0, err
	}
	number = parseNumber(v.r.PathValue("number"))
	if number == 0 {
		return "", 0, errNoPage
	}
	return found.GetName(), number, nil
}

func showRevision(ctx context.Context, v *visit) error {
	contract, number, err := v.pathRevision(ctx)
	if err != nil {
		return err
	}
	revision, frozen, err := v.service.RevisionShape(ctx, contract, number)
	if err != nil {
		return err
	}
	return v.show(revisionPage{Revision: revision, Shape: frozen, At: v.at(), placesByType: frozen.PlacesByType()})
}

func download(ctx context.Context, v *visit) error {
	contract, number, err := v.pathRevision(ctx)
	if err != nil {
		return err
	}
	reply, err := v.service.GetRevision(ctx, &api.GetRevisionRequest{Contract: contract, Number: number})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%d.wire"`, contract, number))
	v.send("text/plain; charset=utf-8", []byte(reply.GetFrozenText()))
	return nil
}

func (p revisionPage) layout() layout {
	title := fmt.Sprint("Revision ", p.GetNumber())
	trail := []html.Link{contractLink(p.GetContract()), {Text: title}}
	if name := shape.Name(p.At.Query.Get("name")); name != "" {
		trail[1].Href = p.At.Path
		trail = append(trail, html.Link{Text: html.Clip(80, name.Short())})
	}
	return layout{template: "revision", title: title + ": " + p.GetContract(), trail: trail}
}

// Census says how much the revision has.
func (p revisionPage) Census() string { return report.Census(p.Shape, nil) }

// Packages lists the packages to choose from. Past its limit, search finds the rest.
func (p revisionPage) Packages() []string {
	const most = 1500
	packages := p.Shape.Packages()
	for _, byPackage := range p.Shape.Families {
		for name, facts := range byPackage {
			if len(facts) > 0 {
				packages[name] = true
			}
		}
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		if name != "" && len(name) <= nameLength && len(names) < most {
			names = append(names, string(name))
		}
	}
	return names
}

const (
	rowsToAPage    = 400
	rowsToAStretch = 200
	// A heading takes about as much room as this many rows.
	rowsToAHeading = 6
)

// stretch is the rows of an entry from start to end. A long entry has several.
type stretch struct {
	*entry
	start, end int
}

// definitionList is one page of a revision.
type definitionList struct {
	Items []definition
	Pager pager
}

// Definitions returns the page of entries that the address asks for.
func (p revisionPage) Definitions() definitionList {
	var stretches []stretch
	for _, e := range selectEntries(p.Shape, p.At) {
		// An entry without rows still has a heading.
		for start := 0; start < max(e.rows(), 1); start += rowsToAStretch {
			stretches = append(stretches, stretch{entry: e, start: start, end: min(start+rowsToAStretch, e.rows())})
		}
	}
	weight := func(s stretch) int { return rowsToAHeading + s.end - s.start }
	var list definitionList
	stretches, list.Pager = paginate(p.At, stretches, rowsToAPage, weight, nil)
	for _, s := range stretches {
		list.Items = append(list.Items, p.define(s))
	}
	return list
}
