package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"reckon"
	"reckon/internal/wasm"
	"reckon/tests/corpus"
)

// withoutCgo measures the WebAssembly back end from a build with cgo, so that both can take turns in one process.
func withoutCgo() {
	cache := must(os.MkdirTemp("", "reckon-bench"))
	defer os.RemoveAll(cache)
	pool := wasm.NewPool(wasm.Embedded, cache)
	againstCgo := func(op string, request []byte) pair {
		onWasm := func() []byte { return must(pool.Call(context.Background(), op, request)) }
		if !bytes.Equal(onWasm(), must(reckon.CallRaw(context.Background(), op, request))) {
			must(0, fmt.Errorf("the back ends disagree on %s; run `make go-libraries`", op))
		}
		return pair{func() { onWasm() }, calling(op, request)}
	}
	table := newTable("without cgo", "reckon", "yardstick", "ratio", "goal", "the yardstick is")
	line := func(name string, t timing, goal float64, yardstick string) {
		table.add(name, brief(t.ours), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, goal), yardstick)
	}

	var all []timing
	for _, c := range must(corpus.Load("*")) {
		if _, err := reckon.Call(context.Background(), c.Op, c.Request); err == nil {
			all = append(all, againstCgo(c.Op, c.Request).measure(5, 200*time.Microsecond))
		}
	}
	const turn, overCgo = 20 * time.Millisecond, "the same call over cgo"
	line(fmt.Sprintf("the median of the corpus' %d results", len(all)), medians(all), 4, overCgo)
	line("worker.reconcile, 400 machines", againstCgo("worker.reconcile", largeWorker(40, 10)).measure(21, turn), 0, overCgo)

	trace := readTrace("max-30")
	search := pair{againstCgo("hpa.recommend", trace).ours, againstPlainSearch(trace).yardstick}
	line("hpa.recommend, max-30", search.measure(9, turn), 1.0/5, "the plain search in Go")

	starts := pair{startingWith(cache), startingWith("")}
	line("a process's first call, with a cache folder", starts.measure(3, turn), 1.0/10, "the same without")
	table.print()

	delays := delaysOfStopping(pool, repeated(trace, 10))
	fmt.Printf("A running call returns %s after it is cancelled, and %s at worst, in %d tries.\n\n",
		brief(delays[len(delays)/2]), brief(delays[len(delays)-1]), len(delays))
}

// startingWith returns the whole life of a process that makes one call.
func startingWith(cacheFolder string) func() {
	return func() {
		child := exec.Command(must(os.Executable()), "-first-call", "-cache", cacheFolder)
		child.Stderr = os.Stderr
		must(0, child.Run())
	}
}

func firstCall(cacheFolder string) {
	must(wasm.NewPool(wasm.Embedded, cacheFolder).Call(context.Background(), "kinds", []byte("{}")))
}

// delaysOfStopping cancels a long recommendation at many points of its work. The shortest delay comes first.
func delaysOfStopping(pool *wasm.Pool, request []byte) (delays []time.Duration) {
	for after := time.Millisecond; after <= 51*time.Millisecond; after += time.Millisecond {
		ctx, cancel := context.WithCancel(context.Background())
		cancelled := make(chan time.Time, 1)
		time.AfterFunc(after, func() {
			cancelled <- time.Now()
			cancel()
		})
		if _, err := pool.Call(ctx, "hpa.recommend", request); !errors.Is(err, context.Canceled) {
			must(0, fmt.Errorf("a call that was cancelled after %s ended with %v", after, err))
		}
		delays = append(delays, time.Since(<-cancelled))
	}
	slices.Sort(delays)
	return delays
}
