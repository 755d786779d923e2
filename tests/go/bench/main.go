// Command bench times reckon against yardsticks that run in the same process, and prints the ratios. A ratio carries
// over to other machines far better than a time does.
//
// Each area has a file of its own here, whose init function calls add for each of its rows.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"text/tabwriter"
	"time"

	"reckon"
)

// A row compares one piece of reckon's work with a yardstick.
type row struct {
	name      string
	yardstick string
	// goal is the highest ratio of our time to the yardstick's that is good enough over cgo; 0 if there is none.
	goal float64
	// rounds is how often the two sides take turns, where the yardstick is too slow for the usual number.
	rounds int
	// prepare builds the input and returns the two things to time. It runs only if the row is measured.
	prepare func() pair
}

var rows []row

func add(r row) { rows = append(rows, r) }

func main() {
	only := flag.String("only", "", "measure only the rows whose name holds this `text`; \"corpus\", \"fleet\", \"growth\", \"clusters\" and \"cgo\" are tables of their own")
	isFirstCall := flag.Bool("first-call", false, "only make one call on WebAssembly, for a parent that times this process")
	cache := flag.String("cache", "", "the cache `folder` for -first-call")
	dump := flag.String("unmarshal", "", "only time encoding/json on this `file`, for a parent")
	if flag.Parse(); *isFirstCall {
		firstCall(*cache)
		return
	} else if *dump != "" {
		unmarshal(*dump)
		return
	}

	start := time.Now()
	release := must(reckon.Release(context.Background()))
	fmt.Printf("reckon %s over %s, ready in %s; %s, %s/%s, %d processors\n\n", release, reckon.Backend,
		brief(time.Since(start)), runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))

	// First, since a child's peak of memory counts from that of its parent.
	if strings.Contains("fleet", *only) && reckon.Backend == "cgo" {
		fleet()
	}
	if strings.Contains("growth", *only) && reckon.Backend == "cgo" {
		growth()
	}
	if strings.Contains("clusters", *only) && reckon.Backend == "cgo" {
		clusters()
	}
	table := newTable("row", "reckon", "yardstick", "ratio", "goal", "the yardstick is")
	for _, r := range rows {
		if strings.Contains(r.name, *only) {
			t := r.prepare().measure(cmp.Or(r.rounds, 21), 20*time.Millisecond)
			table.add(r.name, brief(t.ours), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, r.goal), r.yardstick)
		}
	}
	table.print()
	if strings.Contains("corpus", *only) {
		wholeCorpus()
	}
	if strings.Contains("cgo", *only) && reckon.Backend == "cgo" {
		withoutCgo()
	}
}

func verdict(measured, goal float64) string {
	switch {
	case goal == 0 || reckon.Backend != "cgo":
		return "-"
	case measured <= goal:
		return ratio(goal) + ", met"
	default:
		return ratio(goal) + ", MISSED"
	}
}

// must ends the run on an error: the time that it takes to fail is no measurement.
func must[T any](value T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	return value
}

type table struct{ lines []string }

func newTable(headings ...string) *table {
	t := &table{}
	t.add(headings...)
	return t
}

func (t *table) add(cells ...string) { t.lines = append(t.lines, strings.Join(cells, "\t")) }

func (t *table) print() {
	if len(t.lines) > 1 {
		columns := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		fmt.Fprintf(columns, "%s\n\n", strings.Join(t.lines, "\n"))
		columns.Flush()
	}
}

func ratio(value float64) string {
	if value < 0.05 {
		return fmt.Sprintf("1/%.0f", 1/value)
	}
	return fmt.Sprintf("%.3g", value)
}

// brief keeps three digits.
func brief(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
