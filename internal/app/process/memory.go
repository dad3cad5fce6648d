package process

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// LimitHeapGrowth keeps a large heap from doubling between collections, as Go would let it. After each
// collection it sets the memory limit to a quarter above the live heap. With a fixed limit, the
// collector would run without end once the heap had outgrown it.
func LimitHeapGrowth() {
	const floor = 175 << 20
	var adjust func(struct{})
	adjust = func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(floor, int64(live[0].Value.Uint64()/4*5)))
		runtime.AddCleanup(new([64]byte), adjust, struct{}{}) // The array is garbage, so this runs after the next collection.
	}
	adjust(struct{}{})
}
