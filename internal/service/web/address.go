package web

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/report/html"
	"github.com/wirefreeze/wirefreeze/internal/service"
)

// address is a page with its query.
type address struct {
	Path  string
	Query url.Values
}

// With returns the address with some keys set to the values that follow them.
// An empty value drops its key. The place in a list is always dropped.
func (a address) With(pairs ...string) string {
	query := a.without("page", "finding").Query
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0], pair[1]
		if value == "" {
			query.Del(key)
		} else {
			query.Set(key, value)
		}
	}
	if len(query) == 0 {
		return a.Path
	}
	return a.Path + "?" + query.Encode()
}

func (a address) without(keys ...string) address {
	query := url.Values{}
	maps.Copy(query, a.Query)
	for _, key := range keys {
		query.Del(key)
	}
	return address{Path: a.Path, Query: query}
}

// setting returns the address with one key set, and all others as they are.
func (a address) setting(key, value string) address {
	changed := a.without(key)
	changed.Query.Set(key, value)
	return changed
}

// findingPath leads to a finding on whichever page of its check it is.
func findingPath(checkID, findingID string) string {
	return address{Path: service.CheckPath(checkID)}.With("finding", findingID) + html.Anchor(findingID)
}

func comparePath(contract string, before, after int64) string {
	at := address{Path: service.ContractPath(contract) + "/compare"}
	return at.With("old", fmt.Sprint(before), "new", fmt.Sprint(after))
}

// search is what a visitor has typed into a search field, in lower case.
type search string

func (a address) search() search {
	return search(strings.ToLower(strings.TrimSpace(a.Query.Get("q"))))
}

// matches ignores case. An empty search matches everything.
func (s search) matches(text string) bool {
	return s == "" || strings.Contains(strings.ToLower(text), string(s))
}
