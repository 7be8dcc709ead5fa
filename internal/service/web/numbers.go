package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// numberState is what a number of a type is for. Each is a class in the style sheet.
type numberState string

const (
	usedNumber      numberState = "used"
	retiredNumber   numberState = "retired"
	reservedNumber  numberState = "reserved"
	extensionNumber numberState = "extensions"
	freeNumber      numberState = "free"
	// mixedNumbers stands for all the runs that there is no room for.
	mixedNumbers numberState = "mixed"
)

// numberRun is numbers in a row that have one state.
type numberRun struct {
	shape.Range
	State numberState
}

// Text spells the run as short as it can.
func (n numberRun) Text() string {
	switch {
	case n.Low == n.High:
		return fmt.Sprint(n.Low)
	case n.High >= shape.MaxFieldNumber:
		return fmt.Sprint(n.Low, "–max")
	}
	return fmt.Sprint(n.Low, "–", n.High)
}

// numberSpace is what a type says of its numbers, apart from its members.
type numberSpace struct {
	reserved, extensions shape.Ranges
	// startsAtOne is set for a message. An enum starts at its lowest number.
	startsAtOne bool
}

// runs gives every number up to the last in use one state. A number that is both
// retired and reserved shows as retired, which says more.
func (s numberSpace) runs(members []row) []numberRun {
	const (
		// Up to this many numbers in use are shown one by one.
		mostSingles = 24
		mostRuns    = 60
	)
	var used, retired []shape.Range
	for _, m := range members {
		if m.Retired {
			retired = append(retired, shape.Range{Low: m.Number, High: m.Number})
		} else {
			used = append(used, shape.Range{Low: m.Number, High: m.Number})
		}
	}
	var runs []numberRun
	var taken shape.Ranges
	// add gives a state to those of the numbers that have none yet.
	add := func(state numberState, numbers shape.Ranges) {
		oneByOne := state == usedNumber && len(used) <= mostSingles
		for _, r := range numbers.Minus(taken) {
			for oneByOne && r.Low < r.High {
				runs = append(runs, numberRun{shape.Range{Low: r.Low, High: r.Low}, state})
				r.Low++
			}
			runs = append(runs, numberRun{r, state})
		}
		taken = shape.NewRanges(slices.Concat(taken, numbers)...)
	}
	add(usedNumber, shape.NewRanges(used...))
	add(retiredNumber, shape.NewRanges(retired...))
	add(reservedNumber, s.reserved)
	add(extensionNumber, s.extensions)
	if len(taken) > 0 {
		whole := shape.Range{Low: taken[0].Low, High: taken[len(taken)-1].High}
		if s.startsAtOne {
			whole.Low = 1
		}
		add(freeNumber, shape.Ranges{whole})
	}
	slices.SortFunc(runs, func(a, b numberRun) int { return cmp.Compare(a.Low, b.Low) })
	if len(runs) > mostRuns {
		rest := shape.Range{Low: runs[mostRuns].Low, High: runs[len(runs)-1].High}
		runs = append(runs[:mostRuns], numberRun{rest, mixedNumbers})
	}
	return runs
}
