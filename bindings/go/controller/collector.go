package controller

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"reckon"
)

const (
	// scrapeTimeout is Prometheus' default. A collector is not told the real one.
	scrapeTimeout = 10 * time.Second
	gaugeHelp     = "A gauge of the upgrade controller."
)

// NewCollector returns a Prometheus collector of the gauges of "upgrade.metrics". Each scrape reads the objects from
// home, which is usually the manager, and fails if it cannot. options.Settings is a [reckon.UpgradeSettings].
func NewCollector(home cluster.Cluster, options Options) (prometheus.Collector, error) {
	c := &collector{loader: loader{home: home, options: options}}
	if err := options.decodeSettings(&c.settings); err != nil {
		return nil, err
	}
	return c, nil
}

type collector struct {
	loader
	settings reckon.UpgradeSettings
}

// Describe sends nothing, which makes the collector an unchecked one: only the core knows the gauges.
func (c *collector) Describe(chan<- *prometheus.Desc) {}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	metrics, err := c.measure(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
	}
	for _, sample := range metrics.Samples {
		desc := prometheus.NewDesc(sample.Name, gaugeHelp, nil, sample.Labels)
		gauge, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, sample.Value)
		if err != nil {
			gauge = prometheus.NewInvalidMetric(desc, err)
		}
		out <- gauge
	}
}

func (c *collector) measure(ctx context.Context) (reckon.Metrics, error) {
	request := reckon.MetricsRequest{Settings: c.settings}
	_, err := c.load(ctx, &request.Objects, func() (reckon.Reads, error) {
		return reckon.UpgradeMetricsReads(ctx, request)
	})
	if err != nil {
		return reckon.Metrics{}, err
	}
	return reckon.UpgradeMetrics(ctx, request)
}
