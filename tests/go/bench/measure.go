package main

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"reckon"
)

// A pair is the same job done by reckon and by a yardstick.
type pair struct{ ours, yardstick func() }

// A timing is the time for one run of each side, and the ratio of the two.
type timing struct {
	ours, yardstick time.Duration
	ratio           float64
}

const unmarshalling = "encoding/json unmarshalling the request into any"

// calling returns a whole call, JSON in and out, which must have a result.
func calling(op string, request []byte) func() {
	return func() { must(reckon.Call(context.Background(), op, request)) }
}

// againstUnmarshalling sets a whole call against the least that a Go program would do with the same request.
func againstUnmarshalling(op string, request []byte) pair {
	return pair{calling(op, request), func() {
		var value any
		must(value, json.Unmarshal(request, &value))
	}}
}

// measure lets the two sides take turns of about the given length, so that other load on the machine hits both alike.
func (p pair) measure(rounds int, turn time.Duration) timing {
	timeOurs, timeYardstick := timer(p.ours, turn), timer(p.yardstick, turn)
	timings := make([]timing, rounds)
	for i := range timings {
		ours, yardstick := timeOurs(), timeYardstick()
		timings[i] = timing{ours, yardstick, float64(ours) / float64(yardstick)}
	}
	return medians(timings)
}

// timer warms work up, and returns a function that repeats it for one turn and gives the time for one run.
func timer(work func(), turn time.Duration) func() time.Duration {
	repeat := func(times time.Duration) time.Duration {
		start := time.Now()
		for range times {
			work()
		}
		return max(1, time.Since(start)/times)
	}
	times := max(1, turn/min(repeat(1), repeat(1)))
	return func() time.Duration { return repeat(times) }
}

func medians(timings []timing) timing {
	return timing{
		median(timings, func(t timing) time.Duration { return t.ours }),
		median(timings, func(t timing) time.Duration { return t.yardstick }),
		median(timings, func(t timing) float64 { return t.ratio }),
	}
}

func median[T cmp.Ordered](timings []timing, part func(timing) T) T {
	values := make([]T, len(timings))
	for i, t := range timings {
		values[i] = part(t)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
