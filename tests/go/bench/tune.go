package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"

	"reckon"
)

const (
	samplesADay = 2880
	samples     = 28 * samplesADay
)

// A load gives 28 days of usage at 30 s, in shares of the maximum, and the minutes short that are allowed on it.
type load struct {
	name       string
	allowShort float64
	shape      func(random *rand.Rand) []float64
}

var loads = []load{
	{"daily", 30, func(*rand.Rand) []float64 { return drawn(daily) }},
	{"spiky", 30, func(random *rand.Rand) []float64 {
		usage := drawn(daily)
		for range 40 {
			start, length, factor := random.IntN(samples-40), 4+random.IntN(30), 1.2+0.8*random.Float64()
			for i := range length {
				usage[start+i] *= factor
			}
		}
		return usage
	}},
	{"batch", 30, func(*rand.Rand) []float64 {
		return drawn(func(i int) float64 {
			if i%720 < 80 {
				return 0.4
			}
			return 0.08
		})
	}},
	{"growing", 30, func(*rand.Rand) []float64 {
		return drawn(func(i int) float64 { return 0.75 * daily(i) * (1 + float64(i)/samples) })
	}},
	// With any budget the blip would not count, and this would be the daily load.
	{"one-blip", 0, func(*rand.Rand) []float64 {
		usage := drawn(daily)
		copy(usage[samples*3/4+750:], []float64{0.7, 0.7, 0.7, 0.7})
		return usage
	}},
}

func init() {
	for _, l := range loads {
		for _, maximum := range []int{30, 200, 1000} {
			add(row{name: fmt.Sprintf("hpa.tune, %s, max-%d", l.name, maximum), yardstick: "hpa.replay of its answer",
				goal: 20, rounds: 7, prepare: func() pair { return againstReplay(l, maximum) }})
		}
	}
}

func daily(i int) float64 {
	height := 0.35
	if i/samplesADay%7 >= 5 {
		height *= 0.75
	}
	return 0.08 + height*(1-math.Cos(2*math.Pi*float64(i)/samplesADay))/2
}

func drawn(at func(int) float64) []float64 {
	usage := make([]float64, samples)
	for i := range usage {
		usage[i] = at(i)
	}
	return usage
}

// againstReplay also ends the run if that replay is over the budget.
func againstReplay(l load, maximum int) pair {
	random := rand.New(rand.NewPCG(1, uint64(maximum)))
	usage := l.shape(random)
	for i, share := range usage {
		usage[i] = math.Round(share*float64(maximum)*(1+0.03*random.NormFloat64())*1000) / 1000
	}
	workload := json.RawMessage(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
		"spec": {"template": {"spec": {"containers": [{"name": "app", "resources": {"limits": {"cpu": "1"}}}]}}}}`)
	request := func(fields map[string]any, autoscaler json.RawMessage) []byte {
		fields["target"], fields["objects"] = map[string]string{"name": "web"}, []json.RawMessage{workload, autoscaler}
		fields["usage"], fields["lag"] = map[string]any{"start": "2027-01-04T00:00:00Z", "step": "30s", "values": usage}, "2m"
		return must(json.Marshal(fields))
	}
	today := fmt.Appendf(nil, `{"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"},
		"spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": %d}}`, maximum)
	tune := request(map[string]any{"allowShort": fmt.Sprint(l.allowShort, "m")}, today)

	var answer struct{ Autoscaler json.RawMessage }
	must(0, json.Unmarshal(must(reckon.Call(context.Background(), "hpa.tune", tune)), &answer))
	replay := request(map[string]any{}, answer.Autoscaler)
	var replayed struct{ MinutesShort float64 }
	must(0, json.Unmarshal(must(reckon.Call(context.Background(), "hpa.replay", replay)), &replayed))
	if replayed.MinutesShort > l.allowShort {
		must(0, fmt.Errorf("on the %s load the answer is short for %v min", l.name, replayed.MinutesShort))
	}
	return pair{calling("hpa.tune", tune), calling("hpa.replay", replay)}
}
