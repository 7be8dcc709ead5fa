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
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)) && ctx.Err() == nil; i = next.Add(1) - 1 {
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
