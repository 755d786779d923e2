package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"reckon"
	"reckon/tests/corpus"
)

const slowestShown = 10

// wholeCorpus times every case that has a result, and lists the operations that do worst against the yardstick.
func wholeCorpus() {
	var all []timing
	byOp := map[string][]timing{}
	for _, c := range must(corpus.Load("*")) {
		if _, err := reckon.Call(context.Background(), c.Op, c.Request); err == nil {
			t := againstUnmarshalling(c.Op, c.Request).measure(5, 200*time.Microsecond)
			all, byOp[c.Op] = append(all, t), append(byOp[c.Op], t)
		}
	}
	slowestFirst := slices.SortedFunc(maps.Keys(byOp), func(a, b string) int {
		return cmp.Compare(medians(byOp[b]).ratio, medians(byOp[a]).ratio)
	})

	fmt.Printf("The median case of the corpus and of its slowest operations, against %s:\n", unmarshalling)
	table := newTable("operation", "cases", "reckon", "yardstick", "ratio", "goal")
	line := func(name string, timings []timing, goal float64) {
		t := medians(timings)
		table.add(name, fmt.Sprint(len(timings)), brief(t.ours), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, goal))
	}
	line("all", all, 1)
	for _, op := range slowestFirst[:min(slowestShown, len(slowestFirst))] {
		line(op, byOp[op], 0)
	}
	table.print()
}
