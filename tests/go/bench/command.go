package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

const (
	command = "../../target/release/reckon"
	now     = "2027-01-05T21:00:00Z"
)

// commandRounds is how often a run of the command and its yardstick take turns.
const commandRounds = 5

// A cost is what one run of the command takes.
type cost struct {
	elapsed, processor time.Duration
	// memory is the peak of resident bytes.
	memory int64
}

// run runs the command once, which must end with this exit status.
func run(status int, arguments ...string) cost {
	process, start := exec.Command(command, arguments...), time.Now()
	if err := process.Run(); process.ProcessState.ExitCode() != status {
		must(0, fmt.Errorf("%v should exit with %d: %v", arguments, status, err))
	}
	state := process.ProcessState
	memory := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		memory *= 1024
	}
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), memory}
}

// tenfold lets one run on the large input take turns with ten on the small one, so that both sides are exposed to the
// machine's other load for as long. It compares processor time.
func tenfold(small, large []string) timing {
	timings := make([]timing, commandRounds)
	for i := range timings {
		var short time.Duration
		for range 10 {
			short += run(0, small...).processor / 10
		}
		long := run(0, large...).processor
		timings[i] = timing{long, short, float64(long) / float64(short)}
	}
	return medians(timings)
}
