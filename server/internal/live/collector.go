package live

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// The heap may hold this much garbage, or this share of what is live if that is more.
	garbageBytes   = 6 << 20
	garbagePercent = 15
	// Go takes a smaller heap to be this large.
	smallestHeap = 4 << 20
	paceInterval = 100 * time.Millisecond
)

// paceCollector sets how often Go collects garbage, until the run is done. Go would let the heap double, and most
// of a run's heap is history that stays. After 50,000 puts the process has 80 MB in place of 106, for about half as
// much CPU time again. GOGC overrides this.
func paceCollector(done <-chan struct{}) {
	if os.Getenv("GOGC") != "" {
		return
	}
	ticker := time.NewTicker(paceInterval)
	defer ticker.Stop()
	const usualPercent = 100
	defer debug.SetGCPercent(usualPercent)
	percent, heap := usualPercent, []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		metrics.Read(heap)
		// Setting it stops the world.
		if wanted := gcPercentFor(heap[0].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}

func gcPercentFor(liveBytes uint64) int {
	return int(max(garbagePercent, 100*garbageBytes/max(liveBytes, smallestHeap)))
}
