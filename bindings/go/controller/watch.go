package controller

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"reckon"
)

const (
	// discoveryInterval is how often a kind that is not served is looked for.
	discoveryInterval = 10 * time.Second
	// timerJitter spreads out the timers that start together, as all do after a restart.
	timerJitter = 0.1
)

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Watches returns the source of the changes that wake the reconciler, for a builder's WatchesRawSource.
// A kind whose CRD is absent does not hold up the manager, and is watched once it is installed.
func (r *Reconciler) Watches() source.Source { return &watcher{reconciler: r} }

// A change lacks old if it is a creation, and new if it is a deletion.
type change struct{ old, new *unstructured.Unstructured }

func (c *change) object() *unstructured.Unstructured {
	if c.new == nil {
		return c.old
	}
	return c.new
}

// A watcher turns changes into requests. Changes have a queue of their own, since judging one can take reads, and
// a read that fails must not lose it.
type watcher struct {
	reconciler *Reconciler
	logger     logr.Logger
	changes    workqueue.TypedRateLimitingInterface[*change]
	requests   requestQueue
	// caches has the cache of each watch.
	caches map[query]client.Reader
	// timed has the objects whose timer runs. Only run touches it.
	timed map[reckon.Target]bool
	// started has the sources of the kinds that were served from the start.
	started []source.SyncingSource
}

func (w *watcher) String() string { return "watches of " + w.reconciler.op }

func (w *watcher) Start(ctx context.Context, requests requestQueue) error {
	r := w.reconciler
	w.logger, w.requests = log.FromContext(ctx), requests
	// A manager does not pass its logger to a source.
	if mgr, ok := r.home.(manager.Manager); ok {
		w.logger = mgr.GetLogger()
	}
	w.logger = w.logger.WithValues("op", r.op)
	w.changes = workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[*change]())
	context.AfterFunc(ctx, w.changes.ShutDown)

	w.caches, w.timed = map[query]client.Reader{}, map[reckon.Target]bool{}
	for _, watch := range r.watches {
		from, err := w.cacheFor(ctx, watch)
		if err != nil {
			return err
		}
		w.caches[watch] = from
		served, err := isServed(r.home.GetRESTMapper(), watch.gvk())
		if err != nil {
			return err
		}
		kind := source.Kind(from, empty(watch.gvk()), w.handler(watch))
		if !served {
			go w.startOnceServed(ctx, watch.gvk(), kind)
			continue
		}
		if err := kind.Start(ctx, requests); err != nil {
			return err
		}
		w.started = append(w.started, kind)
	}
	go w.run(ctx)
	return nil
}

// cacheFor gives a watch of one namespace its own cache, which needs no rights elsewhere. With CachedReads it shares
// the manager's, or a pass could read an older state than the one that woke it.
func (w *watcher) cacheFor(ctx context.Context, watch query) (cache.Cache, error) {
	home := w.reconciler.home
	if watch.namespace == "" || w.reconciler.options.CachedReads {
		return home.GetCache(), nil
	}
	own, err := cache.New(home.GetConfig(), cache.Options{
		HTTPClient:        home.GetHTTPClient(),
		Scheme:            home.GetScheme(),
		Mapper:            home.GetRESTMapper(),
		DefaultNamespaces: map[string]cache.Config{watch.namespace: {}},
	})
	if err != nil {
		return nil, err
	}
	go func() {
		if err := own.Start(ctx); err != nil {
			w.logger.Error(err, "Cannot watch a kind", "kind", watch.kind.String())
		}
	}()
	if !own.WaitForCacheSync(ctx) {
		return nil, ctx.Err()
	}
	return own, nil
}

// WaitForSync makes the controller fail as any other does if it may not list a kind.
func (w *watcher) WaitForSync(ctx context.Context) error {
	for _, kind := range w.started {
		if err := kind.WaitForSync(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) startOnceServed(ctx context.Context, kind schema.GroupVersionKind, watch source.Source) {
	logger := w.logger.WithValues("kind", kind.GroupKind().String())
	logger.Info("A kind is not served, and will be watched once it is")
	ticker := w.reconciler.options.clock().NewTicker(discoveryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C():
		}
		served, err := isServed(w.reconciler.home.GetRESTMapper(), kind)
		if served {
			if err = watch.Start(ctx, w.requests); err == nil {
				return
			}
		}
		if err != nil {
			logger.Error(err, "Cannot watch a kind")
		}
	}
}

func (w *watcher) handler(watch query) handler.TypedEventHandler[*unstructured.Unstructured, reconcile.Request] {
	type object = *unstructured.Unstructured
	add := func(c *change) {
		if watch.namespace == "" || watch.namespace == c.object().GetNamespace() {
			w.changes.Add(c)
		}
	}
	return handler.TypedFuncs[object, reconcile.Request]{
		CreateFunc: func(_ context.Context, e event.TypedCreateEvent[object], _ requestQueue) {
			add(&change{new: e.Object})
		},
		UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[object], _ requestQueue) {
			add(&change{old: e.ObjectOld, new: e.ObjectNew})
		},
		DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[object], _ requestQueue) {
			add(&change{old: e.Object})
		},
	}
}

func (w *watcher) run(ctx context.Context) {
	judge := w.wake
	if w.reconciler.tick != "" {
		judge = w.startTimer
	}
	for {
		c, isShutDown := w.changes.Get()
		if isShutDown {
			return
		}
		err := judge(ctx, c)
		if err != nil && ctx.Err() == nil {
			w.logger.Error(err, "Cannot tell what a change wakes", "subject", identify(nil, c.object()).String())
		}
		// The core would refuse the same request again.
		var refusal *reckon.Error
		if err == nil || errors.As(err, &refusal) && refusal.Code != reckon.Internal {
			w.changes.Forget(c)
		} else {
			w.changes.AddRateLimited(c)
		}
		w.changes.Done(c)
	}
}

func (w *watcher) wake(ctx context.Context, c *change) error {
	r := w.reconciler
	request := reckon.TriggersRequest{Op: &r.op, Old: c.old, New: c.new, Settings: r.options.Settings}
	// The cache has the watched kinds anyway. Where it lags, a further change is on its way.
	from := loader{home: r.home, options: r.options, watched: w.caches}
	_, err := from.load(ctx, &request.Objects, func() (reckon.Reads, error) {
		return reckon.TriggerReads(ctx, request)
	})
	if err != nil {
		return err
	}
	triggers, err := reckon.ComputeTriggers(ctx, request)
	for _, woken := range triggers.Reconcile {
		w.requests.Add(requestFor(woken.Target))
	}
	return err
}

// startTimer sets the first firing for an object that has none: a new one, or one that was malformed until now. Each
// pass then asks for the next, until the object is gone.
func (w *watcher) startTimer(ctx context.Context, c *change) error {
	r, target := w.reconciler, reckon.Target{Namespace: c.object().GetNamespace(), Name: c.object().GetName()}
	if c.new == nil {
		delete(w.timed, target)
	}
	if c.new == nil || c.old != nil && w.timed[target] {
		return nil
	}
	delete(w.timed, target)
	// Only the core knows the interval, so this plan is made for its requeueAfter and is not applied.
	plan, err := r.plan(ctx, &Pass{Target: target, Now: r.options.clock().Now(), Objects: []*unstructured.Unstructured{c.new}})
	if err != nil {
		return err
	}
	var interval time.Duration
	if plan.RequeueAfter != nil {
		interval = *plan.RequeueAfter
	}
	w.timed[target] = true
	w.requests.AddAfter(requestFor(target), wait.Jitter(interval, timerJitter))
	return nil
}

func requestFor(target reckon.Target) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Namespace: target.Namespace, Name: target.Name}}
}
