package main

import (
	"time"

	"github.com/robfig/cron/v3"
)

func init() {
	add(row{name: "upgrade.nextRuns, ten runs in odd weeks", goal: 0.2, prepare: tenRuns,
		yardstick: "robfig/cron, also loading the zone and parsing"})
}

func tenRuns() pair {
	const expression, zone, after = "0 22 * * 2", "Europe/Zurich", "2027-01-05T21:00:00Z"
	request := `{"cron": "` + expression + `", "isoWeek": "@odd", "location": "` + zone + `", "after": "` + after + `"}`
	start := must(time.Parse(time.RFC3339, after))
	return pair{calling("upgrade.nextRuns", []byte(request)), func() {
		schedule, at := must(cron.ParseStandard(expression)), start.In(must(time.LoadLocation(zone)))
		for runs := 0; runs < 10; {
			at = schedule.Next(at)
			_, week := at.ISOWeek()
			runs += week % 2
		}
	}}
}
