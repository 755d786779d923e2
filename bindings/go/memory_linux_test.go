package reckon_test

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"testing"

	"reckon"
)

var calls = flag.Int("calls", 6400, "how many calls TestMemoryStaysFlat makes")

// It watches the whole process, since neither Rust's heap nor a module's memory shows in Go's statistics.
func TestMemoryStaysFlat(t *testing.T) {
	const (
		callers = 64
		rounds  = 5
		// Room for the noise of the allocators and the race detector.
		allowance = 12 << 20
	)
	resident := make([]int, rounds)
	for round := range resident {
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
		resident[round] = residentBytes(t)
		t.Logf("%s: %.1f MiB after %d calls", reckon.Backend, float64(resident[round])/(1<<20), *calls/rounds*(round+1))
	}
	// The first rounds start threads and instances.
	if growth := min(resident[rounds-2], resident[rounds-1]) - max(resident[0], resident[1]); growth > allowance {
		t.Errorf("memory grew by %d bytes", growth)
	}
}

func residentBytes(t *testing.T) int {
	debug.FreeOSMemory()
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
