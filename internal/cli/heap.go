package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// relaxCollector lets the heap reach a floor before each collection. Parsing
// makes much garbage beside little that lives, so the collector would otherwise
// run all the time. Above the floor it works as usual. GOGC overrides this.
var relaxCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		paceCollector(0)
	}
})

func paceCollector(int) {
	// The runtime also scales its smallest heap by the percentage.
	const floor, smallestHeap = 280 * textfile.MiB, 4 * textfile.MiB
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*floor/max(live[0].Value.Uint64(), smallestHeap))-100, 80))
	runtime.AddCleanup(new([32]byte), paceCollector, 0) // It runs after the next collection.
}
