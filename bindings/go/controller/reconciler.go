package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	ctrlcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
)

// Add gives the manager a controller for a reconcile operation, such as "worker.reconcile", with its watches.
// For "hpa.checkBreach" it adds one for each of the two timers. An unknown operation or setting is an error.
func Add(mgr manager.Manager, op string, options Options) error {
	ticks := []reckon.Tick{""}
	if op == opCheckBreach {
		ticks = []reckon.Tick{reckon.TickBreach, reckon.TickPeriodic}
	}
	for _, tick := range ticks {
		r, err := newReconciler(mgr, op, tick, options)
		if err != nil {
			return err
		}
		if err := r.addTo(mgr); err != nil {
			return err
		}
	}
	return nil
}

// A Reconciler runs passes of one operation: it loads what the core asks for, has it plan, and applies the plan.
type Reconciler struct {
	home    cluster.Cluster
	op      string
	options Options
	// tick is the timer that wakes it, if changes do not.
	tick    reckon.Tick
	watches []query
	applier Applier
	// shadow takes the place of the applier, if it is set.
	shadow *shadow
}

// NewReconciler returns the reconciler that [Add] would use, for a controller with further watches or predicates.
// home is usually the manager. The timers of "hpa.checkBreach" are two controllers, so only Add runs those.
func NewReconciler(home cluster.Cluster, op string, options Options) (*Reconciler, error) {
	if op == opCheckBreach {
		return nil, fmt.Errorf("%s has two timers: use Add", op)
	}
	return newReconciler(home, op, "", options)
}

func newReconciler(home cluster.Cluster, op string, tick reckon.Tick, options Options) (*Reconciler, error) {
	watches, err := reckon.Watches(context.Background(), reckon.WatchesRequest{Op: op, Settings: options.Settings})
	if err != nil {
		return nil, err
	}
	r := &Reconciler{home: home, op: op, tick: tick, options: options}
	if r.needsBreaches() && options.Metrics == nil {
		return nil, fmt.Errorf("%s needs Options.Metrics", op)
	}
	for _, watch := range watches.Queries {
		r.watches = append(r.watches, queryOf(watch))
	}
	r.applier = Applier{Client: home.GetClient(), Recorder: home.GetEventRecorder("reckon"), Clusters: options.Clusters}
	if options.Shadow {
		r.shadow = newShadow(r.name(), op, options)
	}
	return r, nil
}

func (r *Reconciler) name() string {
	name := cmp.Or(r.options.Name, strings.ToLower(strings.ReplaceAll(r.op, ".", "_")))
	if r.tick != "" {
		name += "_" + string(r.tick)
	}
	return name
}

func (r *Reconciler) addTo(mgr manager.Manager) error {
	options := r.options.Controller
	options.Reconciler = r
	if r.options.Clock != nil && options.NewQueue == nil {
		// controller-runtime's own queue knows only the real clock.
		options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) requestQueue {
			config := workqueue.TypedRateLimitingQueueConfig[reconcile.Request]{Name: name, Clock: r.options.Clock}
			return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, config)
		}
	}
	controller, err := ctrlcontroller.New(r.name(), mgr, options)
	if err != nil {
		return err
	}
	return controller.Watch(r.Watches())
}

// Reconcile implements [reconcile.Reconciler].
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pass, err := r.prepare(ctx, reckon.Target{Namespace: request.Namespace, Name: request.Name})
	if err != nil {
		return reconcile.Result{}, err
	}
	plan, err := r.plan(ctx, pass)
	if err != nil {
		return reconcile.Result{}, err
	}
	for _, warning := range plan.Warnings {
		log.FromContext(ctx).Info("Warning: " + warning)
	}
	var result reconcile.Result
	if r.shadow != nil {
		result, err = r.shadow.observe(ctx, pass, plan)
	} else {
		result, err = r.applier.apply(ctx, pass.Target, plan, pass.Objects)
	}
	if plan.RequeueAfter != nil && result.RequeueAfter == *plan.RequeueAfter {
		// The delay counts from the start of the pass. A late breach check would leave a gap after the last one.
		result.RequeueAfter = max(result.RequeueAfter-r.options.clock().Since(pass.Now), time.Nanosecond)
	}
	return result, err
}

func (r *Reconciler) prepare(ctx context.Context, target reckon.Target) (pass *Pass, err error) {
	pass = &Pass{Op: r.op, Target: target, Now: r.options.clock().Now(), Fields: map[string]any{}, Shadow: r.options.Shadow}
	if pass.Objects, err = r.read(ctx, target, r.options); err != nil {
		return nil, err
	}
	if r.options.Hook != nil {
		wrote, err := r.options.Hook.BeforePass(ctx, pass)
		if err != nil {
			return nil, fmt.Errorf("before the pass: %w", err)
		}
		if wrote {
			// A cache would not have the hook's writes yet.
			uncached := r.options
			uncached.CachedReads = false
			if pass.Objects, err = r.read(ctx, target, uncached); err != nil {
				return nil, err
			}
		}
	}
	return pass, r.measure(ctx, pass)
}

func (r *Reconciler) read(ctx context.Context, target reckon.Target, options Options) ([]*unstructured.Unstructured, error) {
	request := reckon.ReadsRequest{Op: r.op, Target: target, Settings: options.Settings}
	return loader{home: r.home, options: options, target: target}.load(ctx, &request.Objects, func() (reckon.Reads, error) {
		return reckon.ComputeReads(ctx, request)
	})
}

func (r *Reconciler) plan(ctx context.Context, pass *Pass) (reckon.Plan, error) {
	request := map[string]any{"target": pass.Target, "now": pass.Now}
	if len(pass.Objects) > 0 {
		request["objects"] = pass.Objects
	}
	if r.options.Settings != nil {
		request["settings"] = r.options.settings()
	}
	if r.tick != "" {
		request["tick"] = r.tick
	}
	maps.Copy(request, pass.Fields)
	return reckon.Invoke[reckon.Plan](ctx, r.op, request)
}
