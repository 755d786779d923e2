package main

import (
	"encoding/json"
	"fmt"
	"time"
)

func init() {
	add(row{name: "worker.rollout, 10,000 machines", yardstick: "a roll of 1,000", goal: 15, prepare: func() pair {
		return pair{rolling(10_000), rolling(1000)}
	}})
	add(row{name: "worker.calendar, a year of 5,000 Shoots", yardstick: "a year of 500", goal: 12, rounds: 7, prepare: func() pair {
		return pair{calling("worker.calendar", yearOfMaintenance(5000)), calling("worker.calendar", yearOfMaintenance(500))}
	}})
}

// rolling replaces one machine at a time, which takes the most waves.
func rolling(machines int) func() {
	return calling("worker.rollout", fmt.Appendf(nil, `{"replicas": %d, "maxSurge": 1, "joinTime": "5m", "drainTime": "10m"}`, machines))
}

// yearOfMaintenance has a profile in which an image expires every month and a minor version every quarter. Each Shoot
// has two pools in three zones, and one in two takes new images by itself.
func yearOfMaintenance(shoots int) []byte {
	const gardener = "core.gardener.cloud/v1beta1"
	month := func(number int) time.Time { return time.Date(2027, time.Month(1+number), 1, 0, 0, 0, 0, time.UTC) }
	var minors, images []any
	for i := range 8 {
		for patch := range 4 {
			minors = append(minors, fields{"version": fmt.Sprintf("1.%d.%d", 31+i, patch), "expirationDate": month(3*i + patch)})
		}
	}
	for i := range 18 {
		images = append(images, fields{"version": fmt.Sprintf("1877.%d.0", i), "lifecycle": []any{
			fields{"classification": "preview"},
			fields{"classification": "supported", "startTime": month(i - 2)},
			fields{"classification": "expired", "startTime": month(i + 1)},
		}})
	}
	objects := []any{item(gardener, "CloudProfile", 0, 0, fields{
		"kubernetes":    fields{"versions": minors},
		"machineImages": []any{fields{"name": "gardenlinux", "versions": images}},
		"machineTypes":  []any{fields{"name": "large-8"}},
	})}
	for i := range shoots {
		var pools []any
		for _, name := range []string{"web", "batch"} {
			pools = append(pools, fields{
				"name": name, "minimum": 3, "maximum": 9, "zones": []string{"north-a", "north-b", "north-c"},
				"machine": fields{"type": "large-8", "image": fields{"name": "gardenlinux", "version": fmt.Sprintf("1877.%d.0", i%3)}},
			})
		}
		window := fields{"begin": fmt.Sprintf("%02d0000+0000", i%23), "end": fmt.Sprintf("%02d0000+0000", i%23+1)}
		objects = append(objects, item(gardener, "Shoot", i, i, fields{
			"cloudProfileName": "n0",
			"kubernetes":       fields{"version": fmt.Sprintf("1.%d.%d", 31+i%2, i%4)},
			"maintenance":      fields{"timeWindow": window, "autoUpdate": fields{"machineImageVersion": i%2 == 0}},
			"provider":         fields{"type": "aws", "workers": pools},
		}))
	}
	return must(json.Marshal(fields{"objects": objects, "from": month(0), "until": month(12)}))
}
