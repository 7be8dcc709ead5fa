// Package parallel spreads independent work over the processors.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Map calls work on every item. Results and errors come back in the order of
// the items, so the outcome does not depend on scheduling. Once ctx is done no
// further item is started, and its error is the only one returned.
func Map[In, Out any](ctx context.Context, items []In, work func(In) (Out, error)) ([]Out, []error) {
	results := make([]Out, len(items))
	errs := make([]error, len(items))
	var started atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for ctx.Err() == nil {
				i := int(started.Add(1)) - 1
				if i >= len(items) {
					return
				}
				results[i], errs[i] = work(items[i])
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return results, []error{err}
	}
	var failures []error
	for _, err := range errs {
		if err != nil {
			failures = append(failures, err)
		}
	}
	return results, failures
}
