package page

import (
	"maps"
	"net/url"
	"strconv"
)

// CheckPath is the path of a check's page.
func CheckPath(id string) string { return "/checks/" + id }

// FindingPath leads to a finding on whichever page of its check it is.
func FindingPath(checkID, findingID string) string {
	return Address{Path: CheckPath(checkID)}.With("finding", findingID) + "#f-" + url.PathEscape(findingID)
}

// ContractPath is the path of a contract's page. A contract's name needs no escaping.
func ContractPath(contract string) string { return "/contracts/" + contract }

// RevisionPath is the path of a revision's page.
func RevisionPath(contract string, number int64) string {
	return ContractPath(contract) + "/revisions/" + strconv.FormatInt(number, 10)
}

func comparePath(contract string, before, after int64) string {
	return Address{Path: ContractPath(contract) + "/compare"}.With("old", strconv.FormatInt(before, 10), "new", strconv.FormatInt(after, 10))
}

// Address is a page with its query.
type Address struct {
	Path  string
	Query url.Values
}

// With returns the address with some keys set to the values that follow them.
// An empty value drops its key. So does any change drop the place in a list.
func (a Address) With(pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, a.Query)
	query.Del("page")
	query.Del("finding")
	for i := 0; i+1 < len(pairs); i += 2 {
		if query.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	if len(query) == 0 {
		return a.Path
	}
	return a.Path + "?" + query.Encode()
}

func (a Address) without(keys ...string) Address {
	a.Query = maps.Clone(a.Query)
	for _, key := range keys {
		a.Query.Del(key)
	}
	return a
}

// pager is the place in a list that is held whole.
type pager struct {
	Number, Count  int
	Previous, Next string
}

// paginate cuts items into pages of about equal weight. It returns the one that
// has the wanted item, or else the one that the address asks for.
func paginate[T any](at Address, items []T, capacity int, weight func(T) int, wanted func(T) bool) ([]T, pager) {
	number, _ := strconv.Atoi(at.Query.Get("page")) // Anything else means the first.
	starts, load := []int{0}, 0
	for i, item := range items {
		if load += weight(item); load > capacity && i > starts[len(starts)-1] {
			starts, load = append(starts, i), weight(item)
		}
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
