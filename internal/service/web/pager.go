package web

import "strconv"

// pager is the place in a list that is wholly in memory.
type pager struct {
	Number, Count  int
	Previous, Next string
}

// paginate cuts items into pages that weigh at most capacity. It returns the one
// with the wanted item, or else the one that the address asks for. wanted may be nil.
func paginate[T any](at address, items []T, capacity int, weight func(T) int, wanted func(T) bool) ([]T, pager) {
	number, _ := strconv.Atoi(at.Query.Get("page")) // What is no number means the first.
	starts := []int{0}
	load := 0
	for i, item := range items {
		pageHasItems := i > starts[len(starts)-1]
		if pageHasItems && load+weight(item) > capacity {
			starts = append(starts, i)
			load = 0
		}
		load += weight(item)
		if wanted != nil && wanted(item) {
			number = len(starts)
		}
	}
	p := pager{Number: min(max(number, 1), len(starts)), Count: len(starts)}
	if p.Number > 1 {
		p.Previous = at.With("page", strconv.Itoa(p.Number-1))
	}
	if p.Number < p.Count {
		p.Next = at.With("page", strconv.Itoa(p.Number+1))
	}
	starts = append(starts, len(items))
	return items[starts[p.Number-1]:starts[p.Number]], p
}
