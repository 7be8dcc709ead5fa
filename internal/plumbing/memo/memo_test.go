package memo_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/memo"
)

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	cache := memo.New[string, string](2)
	var built []string
	for _, key := range []string{"a", "b", "a", "c", "a", "b"} {
		got, err := cache.Get(key, func() (string, int, error) {
			built = append(built, key)
			return key + key, 1, nil
		})
		if err != nil || got != key+key {
			t.Errorf("%s gave %s, %v", key, got, err)
		}
	}
	if want := []string{"a", "b", "c", "b"}; !slices.Equal(built, want) {
		t.Errorf("built %v, want %v", built, want)
	}
}

func TestCallersShareAValueButNotAnError(t *testing.T) {
	cache := memo.New[int, int](10)
	var builds, failures atomic.Int32
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			_, err := cache.Get(1, func() (int, int, error) {
				if builds.Add(1) == 1 {
					return 0, 0, errors.New("cancelled")
				}
				return 7, 1, nil
			})
			if err != nil {
				failures.Add(1)
			}
		})
	}
	callers.Wait()
	if builds.Load() != 2 || failures.Load() != 1 {
		t.Errorf("%d builds and %d failures, want 2 and 1", builds.Load(), failures.Load())
	}
}
