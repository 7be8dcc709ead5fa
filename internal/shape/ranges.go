package shape

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Range is a run of numbers, both ends included.
type Range struct{ Low, High int32 }

// Contains reports whether n lies in r.
func (r Range) Contains(n int32) bool { return r.Low <= n && n <= r.High }

func (r Range) String() string {
	text := strconv.Itoa(int(r.Low))
	if r.High != r.Low {
		text += " to " + strconv.Itoa(int(r.High))
	}
	return text
}

// Ranges is a set of numbers: ordered ranges that neither overlap nor touch.
type Ranges []Range

// NewRanges returns the union of the given ranges.
func NewRanges(ranges ...Range) Ranges {
	sorted := slices.Clone(ranges)
	slices.SortFunc(sorted, func(a, b Range) int { return cmp.Compare(a.Low, b.Low) })
	var set Ranges
	for _, r := range sorted {
		if last := len(set) - 1; last >= 0 && int64(r.Low) <= int64(set[last].High)+1 {
			set[last].High = max(set[last].High, r.High)
		} else {
			set = append(set, r)
		}
	}
	return set
}

// Find returns the range that holds n.
func (s Ranges) Find(n int32) (Range, bool) {
	i, _ := slices.BinarySearchFunc(s, n, func(r Range, n int32) int { return cmp.Compare(r.High, n) })
	if i < len(s) && s[i].Low <= n {
		return s[i], true
	}
	return Range{}, false
}

// Contains reports whether n is in the set.
func (s Ranges) Contains(n int32) bool {
	_, ok := s.Find(n)
	return ok
}

// Minus returns the numbers of s that are not in other.
func (s Ranges) Minus(other Ranges) Ranges {
	var rest Ranges
	for _, r := range s {
		low := int64(r.Low)
		for len(other) > 0 && other[0].Low <= r.High {
			cut := other[0]
			if int64(cut.Low) > low {
				rest = append(rest, Range{int32(low), cut.Low - 1})
			}
			low = max(low, int64(cut.High)+1)
			if cut.High > r.High {
				break // It may cover the next range too.
			}
			other = other[1:]
		}
		if low <= int64(r.High) {
			rest = append(rest, Range{int32(low), r.High})
		}
	}
	return rest
}

func (s Ranges) String() string {
	parts := make([]string, len(s))
	for i, r := range s {
		parts[i] = r.String()
	}
	return strings.Join(parts, ", ")
}

// Reserved is what a message or enum forbids in source.
type Reserved struct {
	Numbers Ranges
	// Names is sorted and has no repeats.
	Names []string
}

// NewReserved returns the canonical form of the given reservations.
func NewReserved(numbers []Range, names []string) Reserved {
	return Reserved{NewRanges(numbers...), slices.Compact(slices.Sorted(slices.Values(names)))}
}

// HasName reports whether name is reserved.
func (r Reserved) HasName(name string) bool {
	_, ok := slices.BinarySearch(r.Names, name)
	return ok
}

// Equal reports whether the two reserve the same numbers and names.
func (r Reserved) Equal(other Reserved) bool {
	return slices.Equal(r.Numbers, other.Numbers) && slices.Equal(r.Names, other.Names)
}
