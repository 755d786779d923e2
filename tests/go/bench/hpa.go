package main

import (
	"compress/gzip"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"reckon"
)

// Whole hpa.recommend requests: 28 days at 30 s of synthetic usage, with daily and weekly cycles, noise and 8 spikes.
//
//go:embed traces
var traces embed.FS

func init() {
	for _, trace := range []struct {
		name    string
		speedup float64
	}{{"max-30", 30}, {"max-200", 300}, {"max-1000", 1200}} {
		add(row{name: "hpa.recommend, " + trace.name, yardstick: "the plain search in Go, without reading the request",
			goal: 1 / trace.speedup, rounds: 5, prepare: func() pair { return againstPlainSearch(readTrace(trace.name)) }})
	}
	add(row{name: "hpa.recommend, 280 days", yardstick: "reckon on 28 days", goal: 12, prepare: func() pair {
		request := readTrace("max-200")
		return pair{calling("hpa.recommend", repeated(request, 10)), calling("hpa.recommend", request)}
	}})
}

type recommendRequest struct {
	Usage struct {
		Start  time.Time `json:"start"`
		Step   string    `json:"step"`
		Values []float64 `json:"values"`
	} `json:"usage"`
	Lag         string            `json:"lag"`
	PodCPU      float64           `json:"podCpu"`
	MaxReplicas float64           `json:"maxReplicas"`
	Now         time.Time         `json:"now"`
	Settings    map[string]string `json:"settings"`
}

func readTrace(name string) []byte {
	return must(io.ReadAll(must(gzip.NewReader(must(traces.Open("traces/" + name + ".json.gz"))))))
}

func decodeTrace(request []byte) (r recommendRequest, step time.Duration) {
	must(0, json.Unmarshal(request, &r))
	return r, must(time.ParseDuration(r.Usage.Step))
}

// againstPlainSearch also ends the run if the two sides disagree.
func againstPlainSearch(request []byte) pair {
	r, step := decodeTrace(request)
	lagSteps := math.Ceil(must(time.ParseDuration(r.Lag)).Seconds() / step.Seconds())
	workload := plainWorkload{r.Usage.Values, int(lagSteps), r.PodCPU, r.MaxReplicas}
	var ours struct{ Min, Target int }
	must(0, json.Unmarshal(must(reckon.Call(context.Background(), "hpa.recommend", request)), &ours))
	return pair{calling("hpa.recommend", request), func() {
		if minimum, target := workload.search(); int(minimum) != ours.Min || target != ours.Target {
			must(0, fmt.Errorf("reckon recommends %+v, the plain search min %v and target %d", ours, minimum, target))
		}
	}}
}

// repeated gives the request with its usage so many times in a row, and a window to match.
func repeated(request []byte, times int) []byte {
	r, step := decodeTrace(request)
	r.Usage.Values = slices.Repeat(r.Usage.Values, times)
	window := time.Duration(len(r.Usage.Values)) * step
	r.Usage.Start, r.Settings["window"] = r.Now.Add(step-window), window.String()
	return must(json.Marshal(r))
}
