package reckon_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"reckon"
)

var calls = flag.Int("calls", 6400, "how many calls TestMemoryStaysFlat makes")

func TestMemoryStaysFlat(t *testing.T) {
	const (
		callers = 64
		rounds  = 5
		// Room for the noise of the allocators and the race detector.
		allowance = 12 << 20
	)
	used := make([]int, rounds)
	for round := range used {
		var group sync.WaitGroup
		for caller := range int32(callers) {
			group.Go(func() {
				for range *calls / callers / rounds {
					// Every eighth caller is refused, for want of zones.
					part, err := reckon.DistributeOverZones(t.Context(), 0, caller*(caller%8), caller%8)
					if (err != nil) != (caller%8 == 0) || err == nil && part != caller {
						t.Errorf("caller %d got %d, %v", caller, part, err)
						return
					}
				}
			})
		}
		group.Wait()
		used[round] = bytesInUse(t)
		t.Logf("%s: %.1f MiB after %d calls", reckon.Backend, float64(used[round])/(1<<20), *calls/rounds*(round+1))
	}
	// The first rounds start threads and instances.
	if growth := min(used[rounds-2], used[rounds-1]) - max(used[0], used[1]); growth > allowance {
		t.Errorf("memory grew by %d bytes", growth)
	}
}

// Over cgo it is the whole process that counts, since Go's statistics do not show Rust's heap. On WebAssembly the process
// is no measure: it grows under the race detector, and only under that. The pool's tests watch the module's own memory.
func bytesInUse(t *testing.T) int {
	debug.FreeOSMemory()
	if reckon.Backend == "wasm" {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc + stats.StackInuse)
	}
	statm, err := os.ReadFile("/proc/self/statm")
	var size, pages int
	if err == nil {
		_, err = fmt.Sscan(string(statm), &size, &pages)
	}
	if err != nil {
		t.Fatal(err)
	}
	return pages * os.Getpagesize()
}
