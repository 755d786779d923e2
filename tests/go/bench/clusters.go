package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// clustersGoal is the most that ten times the clusters may cost.
const clustersGoal = 12

// clusterQuestions name the fleet's folder DIR. Each ends with status 0 on these clusters.
var clusterQuestions = []string{
	"why --fleet DIR --now 2027-01-05T12:00:00Z",
	"plan --fleet DIR --now " + now,
	"check --fleet DIR --now " + now,
	"calendar --fleet DIR --now 2027-01-04T00:00:00Z --order staging,production --gap 0s",
}

// clusters times each command on a fleet of 400 clusters, and on one of 40.
func clusters() {
	folder := must(os.MkdirTemp("", "reckon-clusters"))
	defer os.RemoveAll(folder)
	small, large := writeFleet(folder, 40), writeFleet(folder, 400)

	fmt.Println("The command on a fleet of 400 clusters:")
	table := newTable("command", "time", "for 40", "ratio", "goal")
	for _, question := range clusterQuestions {
		on := func(fleet string) []string { return strings.Fields(strings.Replace(question, "DIR", fleet, 1)) }
		t := tenfold(on(small), on(large))
		table.add(on("")[0], brief(t.ours), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, clustersGoal))
	}
	table.print()
}

// writeFleet gives each cluster a folder with the examples of an upgrade and of a latency profile.
func writeFleet(parent string, size int) string {
	fleet := filepath.Join(parent, fmt.Sprint(size))
	for number := range size {
		cluster := filepath.Join(fleet, fmt.Sprint([]string{"staging-", "production-"}[number%2], number))
		for _, example := range []string{"upgrade", "latency"} {
			must(0, os.CopyFS(filepath.Join(cluster, example), os.DirFS(filepath.Join("../../examples", example))))
		}
	}
	return fleet
}
