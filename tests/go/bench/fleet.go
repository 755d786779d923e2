package main

import (
	"bufio"
	"encoding/json"
	"fmt"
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

// fleet times the command on the dumps of a small and a large seed.
func fleet() {
	folder := must(os.MkdirTemp("", "reckon-fleet"))
	defer os.RemoveAll(folder)

	fmt.Println("reckon plan on a seed's dump as kubectl prints it in JSON, each Worker about to roll:")
	table := newTable("Workers", "dump", "time", "of the first", "goal", "memory", "of the dump", "goal")
	var first time.Duration
	for _, workers := range []int{1000, 10000} {
		dump := filepath.Join(folder, "dump.json")
		size := writeDump(dump, workers)
		took, memory := plan(dump)
		if first == 0 {
			first = took
		}
		longer, larger := float64(took)/float64(first), float64(memory)/float64(size)
		table.add(fmt.Sprint(workers), megabytes(size), brief(took), ratio(longer), verdict(longer, 12),
			megabytes(memory), ratio(larger), verdict(larger, 5))
	}
	table.print()
}

// writeDump repeats one shoot's Cluster, Worker and MachineDeployments, and returns the file's size.
func writeDump(path string, workers int) int64 {
	var request struct{ Objects []json.RawMessage }
	must(0, json.Unmarshal(must(os.ReadFile("../install/request.json")), &request))
	var shoot []string
	for _, object := range request.Objects {
		shoot = append(shoot, string(must(json.MarshalIndent(object, "        ", "    "))))
	}
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	separator := `{"apiVersion": "v1", "kind": "List", "items": [`
	for number := range workers {
		for _, object := range shoot {
			fmt.Fprint(out, separator, "\n        ", strings.ReplaceAll(object, namespace, fmt.Sprint(namespace, number)))
			separator = ","
		}
	}
	fmt.Fprintln(out, "]}")
	must(0, out.Flush())
	must(0, file.Close())
	return must(os.Stat(path)).Size()
}

// plan returns the least processor time of three runs, and the peak of resident memory in bytes.
func plan(dump string) (least time.Duration, memory int64) {
	for run := range 3 {
		process := exec.Command(command, "plan", "-f", dump, "--now", now)
		must(0, process.Run())
		if took := process.ProcessState.UserTime() + process.ProcessState.SystemTime(); run == 0 || took < least {
			least = took
		}
		memory = process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	}
	if runtime.GOOS != "darwin" {
		memory *= 1024
	}
	return least, memory
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
