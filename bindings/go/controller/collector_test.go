package controller_test

import (
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"reckon/controller"
)

func TestAScrapeHasTheGaugesOrFails(t *testing.T) {
	w := newWorld(t)
	w.seedUpgrade(w.clock.Now())
	w.seed("drain.yaml")
	w.actAs(controller.Options{}, "upgrade.metrics")
	collector, err := controller.NewCollector(flakyManager{w.newManager(), new(atomic.Int32)}, controller.Options{})
	w.must(err)
	registry := prometheus.NewPedanticRegistry()
	w.must(registry.Register(collector))
	for range flakyReads {
		_, err = registry.Gather()
		w.fails(err, "the connection broke")
	}

	families, err := registry.Gather()
	w.must(err)
	gauges := map[string]any{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := family.GetName()
			for _, label := range metric.GetLabel() {
				name += " " + label.GetName() + "=" + label.GetValue()
			}
			gauges[name] = metric.GetGauge().GetValue()
		}
	}
	for name, want := range map[string]float64{
		"cluster_upgrading": 0, "node_draining node=app-1": 1, "machine_config_pools_paused pool=worker": 0,
	} {
		w.equal(name, gauges["openshift_upgrade_controller_"+name], want)
	}
}
