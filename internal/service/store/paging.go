package store

import (
	"context"
	"math"
	"strconv"
)

// Page asks for part of a list.
type Page struct {
	// Token is empty for the first page.
	Token string
	Size  int
}

// byName pages a query that takes the last name and the limit as $1 and $2. It
// asks for one row too many, which tells whether there is a next page.
func byName[T any](
	ctx context.Context, r Reader, page Page, name func(*T) string, columns columnsOf[T], query string, args ...any,
) ([]*T, string, error) {
	records, err := all(ctx, r, columns, query, append([]any{page.Token, page.Size + 1}, args...)...)
	if err != nil || len(records) <= page.Size {
		return records, "", err
	}
	return records[:page.Size], name(records[page.Size-1]), nil
}

// newestFirst pages a query that takes the last key and the limit as $1 and $2,
// and has the key as its first column.
func newestFirst[T any](
	ctx context.Context, r Reader, page Page, columns columnsOf[T], query string, args ...any,
) ([]*T, string, error) {
	before := int64(math.MaxInt64)
	if page.Token != "" {
		key, err := strconv.ParseInt(page.Token, 10, 64)
		if err != nil {
			return nil, "", ErrBadPageToken
		}
		before = key
	}
	var keys []*int64
	withKey := func(record *T) []any {
		key := new(int64)
		keys = append(keys, key)
		return append([]any{key}, columns(record)...)
	}
	records, err := all(ctx, r, withKey, query, append([]any{before, page.Size + 1}, args...)...)
	if err != nil || len(records) <= page.Size {
		return records, "", err
	}
	return records[:page.Size], strconv.FormatInt(*keys[page.Size-1], 10), nil
}
