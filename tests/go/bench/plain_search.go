package main

import "math"

// The yardstick for hpa.recommend: Ottoscalr's search with its default settings, over a series without gaps, with a
// whole simulation for every probe. It is not to be tuned.

const (
	redLine   = 0.75
	minTarget = 5
	maxTarget = 60
)

type plainWorkload struct {
	usage       []float64
	lagSteps    int
	podCPU      float64
	maxReplicas float64
}

type plainOutcome struct {
	breached        bool
	savings, lowest float64
}

type plainOrder struct {
	due   int
	cores float64
}

func (w plainWorkload) simulate(minReplicas float64, target int) plainOutcome {
	aim, full := math.Floor(float64(target)*1.1), w.maxReplicas*w.podCPU
	out, ready, queue := plainOutcome{lowest: math.Inf(1)}, math.Inf(1), []plainOrder(nil)
	for i, used := range w.usage {
		for len(queue) > 0 && queue[0].due <= i {
			ready, queue = ready+queue[0].cores, queue[1:]
		}
		need := math.Ceil(used * 100 / aim / w.podCPU)
		if want := min(w.maxReplicas, max(minReplicas, need)) * w.podCPU; want > ready {
			missing := want - ready
			for _, o := range queue {
				missing -= o.cores
			}
			if missing > 0 {
				queue = append(queue, plainOrder{i + w.lagSteps, missing})
			}
		} else {
			ready, queue = want, queue[:0]
		}
		capacity := ready * redLine
		out = plainOutcome{out.breached || used > capacity, out.savings + (full - capacity/redLine), min(out.lowest, need)}
	}
	out.savings = out.savings / full / float64(len(w.usage)) * 100
	return out
}

func (w plainWorkload) search() (bestMin float64, bestTarget int) {
	bestMin, bestTarget = w.maxReplicas, minTarget
	bestScore := 0.0
	for m := 1.0; m <= w.maxReplicas; m++ {
		low, high, last := minTarget, maxTarget, plainOutcome{}
		for low <= high {
			target := low + (high-low)/2
			if last = w.simulate(m, target); last.breached {
				high = target - 1
			} else {
				low = target + 1
			}
		}
		if high >= minTarget && last.lowest <= m && last.savings > 0 && last.savings >= bestScore {
			bestMin, bestTarget, bestScore = m, high, last.savings
		}
	}
	return bestMin, bestTarget
}
