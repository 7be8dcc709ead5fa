package web

import (
	"math"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/report/html"
)

// stop is a revision on the timeline.
type stop struct {
	*api.Revision
	// Tone is that of the revision's worst change.
	Tone html.Tone
	Bars []bar
}

// bar is a count of changes, drawn from X to X+Width in a hundred units.
type bar struct {
	Tone     html.Tone
	X, Width float64
}

// timeline scales the bars so that the longest row of them fills the width.
func timeline(revisions []*api.Revision) []stop {
	const (
		gap = 1
		// Below this length no row fills the width, or a single change would look huge.
		leastFullLength = 8.0
	)
	var stops []stop
	longest := leastFullLength
	for _, revision := range revisions {
		bars, length := barsOf(revision.GetCounts())
		s := stop{Revision: revision, Tone: frozenMark.Tone, Bars: bars}
		if len(bars) > 0 {
			s.Tone = bars[0].Tone
		}
		stops = append(stops, s)
		longest = max(longest, length)
	}
	scale := (100 - 2*gap) / longest
	for _, s := range stops {
		for i, b := range s.Bars {
			s.Bars[i].X = toTenths(b.X*scale + float64(i*gap))
			s.Bars[i].Width = toTenths(b.Width * scale)
		}
	}
	return stops
}

// barsOf returns unscaled bars, worst first. It draws counts by their square
// root, so that one break still shows beside a thousand additions.
func barsOf(counts *api.Counts) (bars []bar, length float64) {
	add := func(tone html.Tone, count int32) {
		if count > 0 {
			width := math.Sqrt(float64(count))
			bars = append(bars, bar{Tone: tone, X: length, Width: width})
			length += width
		}
	}
	add(html.Bad, counts.GetBreaking())
	add(html.Warn, counts.GetRisky())
	add(html.Good, counts.GetSafe())
	return bars, length
}

func toTenths(x float64) float64 { return math.Round(10*x) / 10 }
