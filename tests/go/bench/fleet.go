package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// fleet times the command on the dump of a large seed.
func fleet() {
	folder := must(os.MkdirTemp("", "reckon-fleet"))
	defer os.RemoveAll(folder)
	dump, other := filepath.Join(folder, "dump.json"), filepath.Join(folder, "other")
	size := indentedJSON.writeSeed(dump, 10000)
	plan := func(path string) []string { return []string{"plan", "-f", path, "--now", now, "-o", "json"} }

	fmt.Println("The command on a seed's dump of 10,000 Workers, each about to roll, in elapsed time:")
	table := newTable("command", "input", "time", "processor", "yardstick", "ratio", "goal", "memory", "of the indented dump", "goal", "the yardstick is")
	measure := func(input layout, status int, arguments []string, against string, yardstick func() time.Duration, goal float64) {
		timings, processor, memory := make([]timing, commandRounds), time.Duration(0), int64(0)
		for i := range timings {
			ours, theirs := run(status, arguments...), yardstick()
			timings[i] = timing{ours.elapsed, theirs, float64(ours.elapsed) / float64(theirs)}
			processor, memory = processor+ours.processor/commandRounds, max(memory, ours.memory)
		}
		t, larger := medians(timings), float64(memory)/float64(size)
		table.add(arguments[0], input.name, brief(t.ours), brief(processor), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, goal),
			megabytes(memory), ratio(larger), verdict(larger, 3), against)
	}
	const inGo = "encoding/json unmarshalling the same dump into any"
	measure(indentedJSON, 0, plan(dump), inGo, unmarshallingInChild(dump), 2)
	compactJSON.writeSeed(other, 10000)
	measure(compactJSON, 0, plan(other), inGo, unmarshallingInChild(other), 2)
	for _, layout := range []layout{yamlList, yamlDocuments} {
		layout.writeSeed(other, 10000)
		measure(layout, 0, plan(other), "the first row", func() time.Duration { return run(0, plan(dump)...).elapsed }, 3)
	}
	measure(indentedJSON, 1, []string{"audit", "-f", dump, "-o", "json"}, inGo, unmarshallingInChild(dump), 0)
	measure(indentedJSON, 2, []string{"why", "-f", dump, "--now", now, "-o", "json"}, inGo, unmarshallingInChild(dump), 0)
	measure(indentedJSON, 0, []string{"check", "-f", dump, "--now", now, "-o", "json"}, inGo, unmarshallingInChild(dump), 0)
	table.print()

	indentedJSON.writeSeed(other, 1000)
	t := tenfold(plan(other), plan(dump))
	fmt.Printf("The dump has %s. Its plan takes %s times the processor time of 1,000 Workers; goal %s.\n\n", megabytes(size), ratio(t.ratio), verdict(t.ratio, 12))
}

// unmarshallingInChild keeps this process small, since a child's peak of memory counts from that of its parent.
func unmarshallingInChild(path string) func() time.Duration {
	return func() time.Duration {
		return must(time.ParseDuration(string(must(exec.Command(must(os.Executable()), "-unmarshal", path).Output()))))
	}
}

// unmarshal prints the time for decoding a file that is already read.
func unmarshal(path string) {
	var value any
	text := must(os.ReadFile(path))
	start := time.Now()
	must(0, json.Unmarshal(text, &value))
	fmt.Print(time.Since(start))
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
