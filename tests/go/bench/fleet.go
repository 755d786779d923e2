package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	command   = "../../target/release/reckon"
	namespace = "shoot--shop--prod"
	now       = "2027-01-05T21:00:00Z"
)

// fleetRounds is how often the small and the large seed take turns.
const fleetRounds = 5

// A layout is one way to write a JSON object into a dump.
type layout struct {
	name  string
	write func(any) []byte
}

var layouts = []layout{
	{"as kubectl indents it", func(object any) []byte {
		return append([]byte("\n        "), must(json.MarshalIndent(object, "        ", "    "))...)
	}},
	{"compact", func(object any) []byte { return must(json.Marshal(object)) }},
}

// fleet times the command on the dumps of a small and a large seed.
func fleet() {
	folder := must(os.MkdirTemp("", "reckon-fleet"))
	defer os.RemoveAll(folder)
	small, large := filepath.Join(folder, "small.json"), filepath.Join(folder, "large.json")

	fmt.Println("reckon plan on a seed's dump of 10,000 Workers, each about to roll:")
	table := newTable("JSON", "dump", "time", "for 1,000", "ratio", "goal", "memory", "of the dump", "goal")
	for _, layout := range layouts {
		writeDump(small, 1000, layout)
		size := writeDump(large, 10000, layout)
		timings, peak := make([]timing, fleetRounds), int64(0)
		for i := range timings {
			// Ten runs, so that both sides are exposed to the machine's other load for as long.
			short, _ := run([]string{"plan", "-f", small, "--now", now}, 10)
			long, memory := run([]string{"plan", "-f", large, "--now", now}, 1)
			timings[i], peak = timing{long, short, float64(long) / float64(short)}, max(peak, memory)
		}
		t, larger := medians(timings), float64(peak)/float64(size)
		table.add(layout.name, megabytes(size), brief(t.ours), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, 12),
			megabytes(peak), ratio(larger), verdict(larger, 5))
	}
	table.print()
}

// writeDump repeats one shoot's Cluster, Worker and MachineDeployments, and returns the file's size.
func writeDump(path string, workers int, layout layout) int64 {
	var request struct{ Objects []map[string]any }
	must(0, json.Unmarshal(must(os.ReadFile("../install/request.json")), &request))
	var shoot []string
	for _, object := range request.Objects {
		// What an API server gives every object.
		maps.Copy(object["metadata"].(map[string]any), map[string]any{
			"uid": "7f1c2a9e-53b0-4d6a-9c41-0e8b6d2f5a17", "creationTimestamp": "2026-03-02T09:00:00Z", "resourceVersion": "48211907",
		})
		shoot = append(shoot, string(layout.write(object)))
	}
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	separator := `{"apiVersion": "v1", "kind": "List", "items": [`
	for number := range workers {
		for _, object := range shoot {
			fmt.Fprint(out, separator, strings.ReplaceAll(object, namespace, fmt.Sprint(namespace, number)))
			separator = ","
		}
	}
	fmt.Fprintln(out, "]}")
	must(0, out.Flush())
	must(0, file.Close())
	return must(os.Stat(path)).Size()
}

// run returns the mean processor time of some runs of the command, and the peak of resident memory in bytes.
func run(arguments []string, runs int) (mean time.Duration, memory int64) {
	for range runs {
		process := exec.Command(command, arguments...)
		must(0, process.Run())
		mean += (process.ProcessState.UserTime() + process.ProcessState.SystemTime()) / time.Duration(runs)
		memory = max(memory, process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS != "darwin" {
		memory *= 1024
	}
	return mean, memory
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
