package controller

import (
	"context"
	"fmt"
	"time"

	"reckon"
)

// The operations whose requests hold more than objects.
const (
	opRecommend   = "hpa.reconcileRecommendation"
	opCheckBreach = "hpa.checkBreach"
)

// Metrics measures the workload of a pass's target, which has the same namespace and name. A series may reach
// further back than is needed. An error ends the pass, which is retried with backoff.
type Metrics interface {
	// Usage returns the history that a recommendation rests on.
	Usage(ctx context.Context, pass *Pass) (Usage, error)
	// Breaches returns a series with a sample wherever the workload was over the red line, or nil if it never was.
	// hpa.checkBreach looks back for one breachInterval, and hpa.reconcileRecommendation to its last run.
	Breaches(ctx context.Context, pass *Pass) (*reckon.Series, error)
}

// Usage is a workload's history.
type Usage struct {
	// Cores is the CPU that all pods used together, over the window of the settings.
	Cores reckon.Series
	// Lag is the time from wanting a pod to having it ready.
	Lag time.Duration
	// Excluded has the times that are not to count.
	Excluded []reckon.Exclusion
}

func (r *Reconciler) needsBreaches() bool { return r.op == opRecommend || r.tick == reckon.TickBreach }

// measure adds the metrics that the operation takes to the pass's fields.
func (r *Reconciler) measure(ctx context.Context, pass *Pass) error {
	// Without objects the target is gone, and so is the workload.
	if !r.needsBreaches() || len(pass.Objects) == 0 {
		return nil
	}
	breaches, err := r.options.Metrics.Breaches(ctx, pass)
	if err != nil {
		return fmt.Errorf("measure breaches: %w", err)
	}
	pass.Fields["breaches"] = breaches
	if r.op != opRecommend {
		return nil
	}
	usage, err := r.options.Metrics.Usage(ctx, pass)
	if err != nil {
		return fmt.Errorf("measure usage: %w", err)
	}
	pass.Fields["usage"], pass.Fields["lag"] = usage.Cores, usage.Lag.String()
	if len(usage.Excluded) > 0 {
		pass.Fields["excluded"] = usage.Excluded
	}
	return nil
}
