package shape_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func TestRangesBehaveAsSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const width = 40
	for _, base := range []int32{math.MinInt32, -width / 2, math.MaxInt32 - width + 1} {
		draw := func() (set [width]bool, ranges []shape.Range) {
			for range random.IntN(6) {
				low := random.Int32N(width)
				high := min(low+random.Int32N(9), width-1)
				ranges = append(ranges, shape.Range{Low: base + low, High: base + high})
				for n := low; n <= high; n++ {
					set[n] = true
				}
			}
			return set, ranges
		}
		for range 500 {
			inA, a := draw()
			inB, b := draw()
			rest := shape.NewRanges(a...).Minus(shape.NewRanges(b...))
			for n := range int32(width) {
				if rest.Contains(base+n) != (inA[n] && !inB[n]) {
					t.Fatalf("%v minus %v is %v, which is wrong about %d", a, b, rest, base+n)
				}
			}
			if canonical := shape.NewRanges(rest...); canonical.String() != rest.String() {
				t.Fatalf("%v is not in the form %v", rest, canonical)
			}
		}
	}
}
