package page

import (
	"fmt"
	"io"
	"math"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// State is how a line stands.
type State struct {
	Head *api.Revision
	// LastCheck is nil if there is none.
	LastCheck *api.Check
}

// Mark is the outcome of the last check, unless a freeze has come since.
func (s State) Mark() Mark {
	if s.LastCheck.GetRevision() != s.Head.GetNumber() {
		return frozenMark
	}
	return outcomeMark(s.LastCheck.GetOutcome())
}

// Home lists the contracts.
type Home struct {
	Contracts []ContractState
	NextPage  string
	// ServerURL is for the commands that an empty page suggests.
	ServerURL string
}

// ContractState is a contract on the home page.
type ContractState struct {
	Name string
	State
	// Pending findings await approval. MorePending says that the list is cut.
	Pending     []*store.Finding
	MorePending bool
}

func (Home) frame() (string, string, []Link) { return "home", "Contracts", nil }

// Contract shows one line of a contract, with its history.
type Contract struct {
	*api.Contract
	State
	Line      *api.Line
	Lines     []*api.Line
	Revisions *api.ListRevisionsResponse
	Checks    *api.ListChecksResponse
	Approvals *api.ListApprovalsResponse
	Fleet     Fleet
	At        Address
	ServerURL string
}

func (c Contract) frame() (string, string, []Link) {
	return "contract", c.GetName(), []Link{{Text: c.GetName()}}
}

// PolicyText spells the policy with its defaults.
func (c Contract) PolicyText() (string, error) {
	policy, err := convert.ReadPolicy(c.GetPolicy())
	return policy.String(), err
}

// LinePath is the address of this page for another line.
func (c Contract) LinePath(line string) string { return Address{Path: c.At.Path}.With("line", line) }

// BadgePath is the address of the line's badge.
func (c Contract) BadgePath() string {
	return Address{Path: c.At.Path + "/badge.svg"}.With("line", c.Line.GetName())
}

// Stop is a revision on the timeline.
type Stop struct {
	*api.Revision
	Tone string
	Bars []bar
}

// bar is a count, drawn from X to X+Width in a hundred units.
type bar struct {
	Mark
	Count    int32
	X, Width float64
}

// Timeline draws counts by their square root, so that one break still shows
// beside a thousand additions.
func (c Contract) Timeline() []Stop {
	const gap = 1
	var stops []Stop
	longest := 8.0
	for _, r := range c.Revisions.GetRevisions() {
		s, x := Stop{Revision: r, Tone: frozenMark.Tone}, 0.0
		for _, b := range []bar{{Mark: breakingMark, Count: r.GetCounts().GetBreaking()}, {Mark: riskyMark, Count: r.GetCounts().GetRisky()}, {Mark: safeMark, Count: r.GetCounts().GetSafe()}} {
			if b.Count > 0 {
				b.X, b.Width = x, math.Sqrt(float64(b.Count))
				s.Bars, x = append(s.Bars, b), x+b.Width
				s.Tone = s.Bars[0].Tone
			}
		}
		stops, longest = append(stops, s), max(longest, x)
	}
	for _, s := range stops {
		for i := range s.Bars {
			b, scale := &s.Bars[i], (100-2*gap)/longest
			b.X, b.Width = math.Round(10*(b.X*scale+float64(i*gap)))/10, math.Round(10*b.Width*scale)/10
		}
	}
	return stops
}

// WriteBadge draws a line's state as an SVG image.
func WriteBadge(w io.Writer, s State) error {
	const labelWidth, letterWidth, padding = 74, 7, 14
	m := s.Mark()
	text := m.Word
	if m == frozenMark {
		text = fmt.Sprintf("%s at %d", m.Word, s.Head.GetNumber())
	}
	width := len(text)*letterWidth + padding
	colors := map[string]string{"good": "#1a7f37", "warn": "#8a5a00", "bad": "#c4262e", "calm": "#1f63c6"}
	return templates().ExecuteTemplate(w, "badge", struct {
		Text, Color           string
		Left, Right, Total, X int
	}{text, colors[m.Tone], labelWidth, width, labelWidth + width, labelWidth + width/2})
}
