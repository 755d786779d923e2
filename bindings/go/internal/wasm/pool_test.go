package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
)

const (
	emptyWorld = `{"objects": [], "now": "2027-01-05T21:00:00Z"}`
	emptyPlan  = `{"result":{"steps":[],`
)

// Compiling is slow under the race detector, so the tests take turns with one pool.
var pool = NewPool(Embedded, "")

func mustPlan(ctx context.Context, t *testing.T) {
	t.Helper()
	if response, err := pool.Call(ctx, "plan", []byte(emptyWorld)); err != nil || !bytes.HasPrefix(response, []byte(emptyPlan)) {
		t.Errorf("got %s, %v", response, err)
	}
}

// nextInstance returns the instance that the next call will run on.
func nextInstance(t *testing.T) *instance {
	t.Helper()
	if mustPlan(t.Context(), t); t.Failed() {
		t.FailNow()
	}
	return pool.idle[len(pool.idle)-1]
}

func mustBeDropped(t *testing.T, in *instance) {
	t.Helper()
	if slices.Contains(pool.idle, in) || !in.module.IsClosed() {
		t.Error("the instance was kept")
	}
	mustPlan(t.Context(), t)
}

// With no imports there is no clock, file, network or randomness to reach: this is the proof that the core is pure.
func TestTheModuleImportsNothing(t *testing.T) {
	// This runtime offers nothing, so an import of any kind would fail here.
	bare := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer bare.Close(t.Context())
	plain, err := os.ReadFile("../../../../dist/reckon.wasm")
	if err == nil {
		_, err = bare.Instantiate(t.Context(), plain)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestTheEmbeddedCopyImportsOnlyThePause(t *testing.T) {
	nextInstance(t)
	if functions := pool.compiled.ImportedFunctions(); len(functions) != 1 {
		t.Errorf("imports %v", functions)
	}
}

func TestAnInstanceIsUsedAgainWithoutGrowing(t *testing.T) {
	in := nextInstance(t)
	request := []byte(emptyWorld + strings.Repeat(" ", 10_000))
	sizeAfter := func(calls int) uint32 {
		for range calls {
			if _, err := pool.Call(t.Context(), "plan", request); err != nil {
				t.Fatal(err)
			}
		}
		return in.module.Memory().Size()
	}
	if warm, later := sizeAfter(3), sizeAfter(100); later != warm {
		t.Errorf("memory grew from %d to %d bytes", warm, later)
	}
	if nextInstance(t) != in {
		t.Error("the instance was replaced")
	}
}

func TestAnInstanceThatGrewLargeIsDropped(t *testing.T) {
	in := nextInstance(t)
	response, err := pool.Call(t.Context(), "unknown", make([]byte, maxIdleBytes))
	if err != nil || !bytes.Contains(response, []byte("UnknownOperation")) {
		t.Errorf("got %s, %v", response, err)
	}
	mustBeDropped(t, in)
}

func TestATrapCostsOnlyItsOwnCall(t *testing.T) {
	in := nextInstance(t)
	// No request makes the core trap, so wreck its memory.
	memory, _ := in.view(0, in.module.Memory().Size())
	copy(memory, bytes.Repeat([]byte{0xff}, len(memory)))
	if _, err := pool.Call(t.Context(), "plan", []byte(emptyWorld)); err == nil || !strings.Contains(err.Error(), "wasm error") {
		t.Errorf("want a trap, got %v", err)
	}
	mustBeDropped(t, in)
}

// slowSimulation takes many seconds, in little memory: no pod ever arrives, so the nth sample looks at n orders.
func slowSimulation() []byte {
	values := []byte("0")
	for i := range 60_000 {
		values = fmt.Appendf(values, ",%d", i+1)
	}
	return fmt.Appendf(nil, `{"usage": {"start": "2027-01-05T21:00:00Z", "step": "1s", "values": [%s]},
		"lag": "1000h", "podCpu": 1, "min": 1, "max": 100000, "target": 91}`, values)
}

func TestTheGarbageCollectorRunsDuringACall(t *testing.T) {
	nextInstance(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for range 5 {
			time.Sleep(20 * time.Millisecond)
			runtime.GC()
		}
	}()
	// A collection that had to wait for the call would let it finish.
	if _, err := pool.Call(ctx, "hpa.simulate", slowSimulation()); !errors.Is(err, context.Canceled) {
		t.Errorf("want the cancellation, got %v", err)
	}
}

func TestADeadlineStopsARunningCall(t *testing.T) {
	in, long := nextInstance(t), slowSimulation()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	// Waiting ignores the deadline here, so that only the running module can meet it.
	_, err := pool.use(t.Context(), func(in *instance) ([]byte, error) { return in.run(ctx, "hpa.simulate", long) })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("want the deadline, got %v", err)
	}
	mustBeDropped(t, in)
}

func TestADeadlineHoldsWhileTheModuleCompiles(t *testing.T) {
	slow := NewPool(func() ([]byte, error) {
		<-t.Context().Done()
		return nil, t.Context().Err()
	}, "")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := slow.Call(ctx, "plan", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("want the deadline, got %v", err)
	}
}

func TestCancellingOneCallSparesTheOthers(t *testing.T) {
	nextInstance(t)
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for round := range 40 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(round)*50*time.Microsecond)
				if _, err := pool.Call(ctx, "plan", []byte(emptyWorld)); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
				cancel()
				mustPlan(t.Context(), t)
			}
		})
	}
	callers.Wait()
	if len(pool.idle) > cap(pool.busy) {
		t.Errorf("%d instances for %d calls at a time", len(pool.idle), cap(pool.busy))
	}
}

func TestTheModuleRefusesImpossibleLengths(t *testing.T) {
	in := nextInstance(t)
	if address, err := invoke(t.Context(), in.request, math.MaxUint32); address != 0 || err != nil {
		t.Errorf("room for 4 GiB: got %d, %v", address, err)
	}
	if response, err := in.answer(t.Context(), in.call, 1); err != nil || !bytes.Contains(response, []byte("`op_len`")) {
		t.Errorf("a name without room: got %s, %v", response, err)
	}
}

func TestAModuleThatCannotBeLoadedFailsEveryCall(t *testing.T) {
	loads := 0
	broken := NewPool(func() ([]byte, error) {
		loads++
		return []byte("not a module"), nil
	}, "")
	for range 2 * cap(broken.busy) {
		if _, err := broken.Call(t.Context(), "plan", nil); err == nil || !strings.Contains(err.Error(), "compiling") {
			t.Errorf("got %v", err)
		}
	}
	if loads != 1 {
		t.Errorf("loaded %d times", loads)
	}
}
