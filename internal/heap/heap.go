// Package heap paces the garbage collector of the program that imports it.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// garbageAllowance is how much a small heap may grow between collections.
	garbageAllowance = 48 << 20
	// smallestHeap keeps the percentage, which also scales Go's first goal of 4 MiB, within the allowance.
	smallestHeap = 4 << 20
	// leastGrowth, in percent, keeps a large session from taking twice its size.
	leastGrowth = 50
	// Go collects and returns memory so as to stay within these, or within tightGrowth percent above a live heap
	// that is too large for that. Long requests and prompts are garbage faster than a collection gets through them.
	// The screen gets less, as it stays open.
	workMemory, screenMemory = 224 << 20, 112 << 20
	tightGrowth              = 20
)

// ScreenOpen is to be set while the screen shows.
var ScreenOpen atomic.Bool

// With so few imports, this runs before the libraries start up, and spares them three collections.
func init() { collectSparingly() }

// collectSparingly spaces out garbage collections while the heap is small. A run makes much short-lived
// garbage over few live bytes, and Go's default would spend a seventh of its time on that. GOGC or GOMEMLIMIT overrides it.
func collectSparingly() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(live)
	size := int64(max(live[0].Value.Uint64(), smallestHeap))
	debug.SetGCPercent(int(max(leastGrowth, 100*garbageAllowance/size)))
	limit := int64(workMemory)
	if ScreenOpen.Load() {
		limit = screenMemory
	}
	debug.SetMemoryLimit(max(limit, size+size*tightGrowth/100) + int64(live[1].Value.Uint64()))
	runtime.AddCleanup(new(*int), func(struct{}) { collectSparingly() }, struct{}{}) // after the next collection
}
