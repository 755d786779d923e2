// Command rules times reckon's whole review beside a single rule in Rego and in CEL, in one process. First it checks
// that all three give the right verdicts.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"reckon"
)

const (
	rounds = 51
	turn   = 20 * time.Millisecond
)

func main() {
	all := slices.Concat(timedScenarios(), edgeScenarios())
	for _, s := range all {
		for _, j := range judges(s) {
			if got := j.denies(); got != s.denied {
				check(fmt.Errorf("%s, %s: denied is %t for %s, want %t", s.rule.id, s.name, got, j.name, s.denied))
			}
		}
	}
	fmt.Printf("reckon over %s, Rego and CEL agree on %d requests; %s\n", reckon.Backend, len(all), runtime.Version())
	fmt.Print("In brackets, reckon's time over the other's. \"decoded\" leaves out reading the request's JSON.\n\n")

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for row, s := range timedScenarios() {
		heading, line, judges := "request", s.name, judges(s)
		for i, t := range measure(judges) {
			heading += "\t" + judges[i].name
			line += fmt.Sprintf("\t%.1f µs", t.microseconds)
			if i > 0 {
				line += fmt.Sprintf(" (%.2f)", t.ratio)
			}
		}
		if row == 0 {
			fmt.Fprintln(table, heading)
		}
		fmt.Fprintln(table, line)
	}
	check(table.Flush())
}

// A timing has medians over the rounds: of the time for one verdict, and of the first judge's time over this one's.
type timing struct{ microseconds, ratio float64 }

// measure lets the judges take turns, so that other load on the machine hits all alike.
func measure(judges []judge) []timing {
	times, ratios := make([][]float64, len(judges)), make([][]float64, len(judges))
	for round := range rounds {
		for i, j := range judges {
			times[i] = append(times[i], oneTurn(j))
			ratios[i] = append(ratios[i], times[0][round]/times[i][round])
		}
	}
	timings := make([]timing, len(judges))
	for i := range timings {
		timings[i] = timing{median(times[i]), median(ratios[i])}
	}
	return timings
}

// oneTurn returns the microseconds for one verdict.
func oneTurn(j judge) float64 {
	// No judge pays for the garbage of the one before.
	runtime.GC()
	start, verdicts := time.Now(), 0
	// Ever larger batches, so that reading the clock does not count.
	for batch := 1; time.Since(start) < turn; batch++ {
		for range batch {
			j.denies()
		}
		verdicts += batch
	}
	return time.Since(start).Seconds() * 1e6 / float64(verdicts)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// check ends the run on an error: the time that it takes to fail is no measurement.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "rules:", err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
