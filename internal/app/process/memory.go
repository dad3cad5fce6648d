package process

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Thrifty keeps a large heap from doubling between collections, as Go would let it. A
// fixed limit would instead have the collector run without end once the heap passed it.
func Thrifty() {
	const floor = 175 << 20
	var adjust func(struct{})
	adjust = func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetMemoryLimit(max(floor, int64(live[0].Value.Uint64()/4*5)))
		runtime.AddCleanup(new([64]byte), adjust, struct{}{}) // runs after the next collection
	}
	adjust(struct{}{})
}
