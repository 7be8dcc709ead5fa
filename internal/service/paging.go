package service

import (
	"context"

	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

type listRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

func pageOf(request listRequest) store.Page {
	const usual, most = 50, 500
	size := int(request.GetPageSize())
	if size <= 0 {
		size = usual
	}
	return store.Page{Token: request.GetPageToken(), Size: min(size, most)}
}

// lister returns a page of records, and the token of the next page.
type lister[T any] func(context.Context, store.Page) ([]T, string, error)

// visiblePage reads pages until it has filled one with visible records. The token
// that it returns is the key of one of them, so it gives away no hidden name.
func visiblePage[T any](
	ctx context.Context, page store.Page, list lister[T], isVisible func(T) bool,
) ([]T, string, error) {
	wanted := page.Size
	var visible []T
	for {
		records, next, err := list(ctx, page)
		if err != nil {
			return nil, "", err
		}
		for _, record := range records {
			if isVisible(record) {
				visible = append(visible, record)
			}
		}
		if next == "" || len(visible) == wanted {
			return visible, next, nil
		}
		page = store.Page{Token: next, Size: wanted - len(visible)}
	}
}
