package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// relaxCollector lets the heap reach a floor before each garbage collection.
// Parsing makes much garbage and keeps little, so the collector would otherwise
// run all the time. Above the floor it works as usual. GOGC overrides this.
var relaxCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
})

const (
	heapFloor = 280 * textfile.MiB
	// runtimeMinimumHeap is the smallest heap that the runtime scales by the percentage.
	runtimeMinimumHeap = 4 * textfile.MiB
	// leastGCPercent applies once the live heap is near the floor, or above it.
	leastGCPercent = 80
)

// paceCollector sets the percentage of growth that takes the live heap to the
// floor, now and after every collection.
func paceCollector() {
	live := max(liveHeapBytes(), runtimeMinimumHeap)
	percentToFloor := int(100*heapFloor/live) - 100
	debug.SetGCPercent(max(percentToFloor, leastGCPercent))

	// Nothing keeps this object alive, so its cleanup runs after the next collection.
	garbage := new([32]byte)
	runtime.AddCleanup(garbage, func(struct{}) { paceCollector() }, struct{}{})
}

func liveHeapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
