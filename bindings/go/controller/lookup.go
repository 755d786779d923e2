package controller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"reckon"
)

// lookupTimeout leaves room for a review's three rounds of look-ups within an API server's default of 10 s.
const lookupTimeout = 2 * time.Second

var lookupFailures = sync.OnceValue(func() *prometheus.CounterVec {
	return newCounter("reckon_lookup_failures_total", "Look-ups that failed, so that a review left rules out.", "kind")
})

// lookups runs the queries of reviews. Those come from anyone who may write an object, and an API server is waiting,
// so no query may hold up another, and only the kinds that the core lists are ever cached.
type lookups struct {
	home      cluster.Cluster
	options   Options
	discovery discovery.DiscoveryInterface
	served    recent[servedKinds]
	known     map[schema.GroupKind]*knownKind
}

type knownKind struct {
	version  string
	informer recent[cache.Informer]
}

func newLookups(home cluster.Cluster, options Options) (*lookups, error) {
	all, err := reckon.ComputeKinds(context.Background(), reckon.KindsRequest{})
	if err != nil {
		return nil, err
	}
	l := &lookups{home: home, options: options, known: map[schema.GroupKind]*knownKind{}}
	for _, kind := range all.Kinds {
		if kind.LookedUp {
			l.known[schema.GroupKind{Group: kind.Group, Kind: kind.Kind}] = &knownKind{version: kind.Version}
		}
	}
	l.discovery, err = discovery.NewDiscoveryClientForConfig(home.GetConfig())
	return l, err
}

// runAll runs the queries side by side. One that fails has an answer without objects.
func (l *lookups) runAll(ctx context.Context, queries []reckon.Query) (answers []answer, failed []reckon.FailedQuery) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	answers, errs := make([]answer, len(queries)), make([]error, len(queries))
	var running sync.WaitGroup
	for i, given := range queries {
		answers[i].query = given
		running.Go(func() { answers[i].objects, errs[i] = l.run(ctx, queryOf(given)) })
	}
	running.Wait()
	for i, err := range errs {
		if err != nil {
			failed = append(failed, l.report(ctx, queries[i], err))
		}
	}
	return answers, failed
}

func (l *lookups) report(ctx context.Context, given reckon.Query, err error) reckon.FailedQuery {
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the API server did not answer within %s", lookupTimeout)
	}
	q, label := queryOf(given), "other"
	if l.known[q.kind] != nil {
		label = q.kind.String()
	}
	lookupFailures().WithLabelValues(label).Inc()
	log.FromContext(ctx).Info("A look-up failed", "of", q.identity.String(), "cause", err.Error())
	return reckon.FailedQuery{Query: given, Cause: err.Error()}
}

func (l *lookups) run(ctx context.Context, q query) ([]*unstructured.Unstructured, error) {
	served, err := l.served.get(ctx, l.options.clock(), func() (servedKinds, error) { return discover(l.discovery) })
	if err != nil {
		return nil, err
	}
	known := l.known[q.kind]
	if known != nil {
		q.version = known.version
	}
	// Kubernetes too finds an autoscaler's target in whichever version is served.
	if q.version, err = served.versionOf(q.kind, q.version); q.version == "" {
		return nil, err
	}
	// One ConfigMap is asked for now and then, which is no reason to hold, or to be allowed to list, them all.
	if known != nil && l.options.CachedReads && q.kind != (schema.GroupKind{Kind: "ConfigMap"}) {
		informer, err := known.informer.get(ctx, l.options.clock(), func() (cache.Informer, error) { return l.inform(q.gvk()) })
		// A cache that is not filled would block. Where it cannot answer, the API server does, or says why not.
		if err == nil && informer.HasSynced() {
			if found, err := read(ctx, sharedReader{l.home.GetCache()}, q); err == nil {
				return found, nil
			}
		}
	}
	return read(ctx, l.home.GetAPIReader(), q)
}

// inform has the cache hold a kind, provided that it may be listed. An informer that can never fill would keep the
// manager's controllers from starting, and one that has lost its right would go stale unnoticed.
func (l *lookups) inform(kind schema.GroupVersionKind) (cache.Informer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout/2)
	defer cancel()
	sample := &unstructured.UnstructuredList{}
	sample.SetGroupVersionKind(kind)
	if err := l.home.GetAPIReader().List(ctx, sample, client.Limit(1)); err != nil {
		return nil, err
	}
	return l.home.GetCache().GetInformer(ctx, empty(kind), cache.BlockUntilSynced(false))
}

// A sharedReader lists a cache's own objects without copying them, since a review only encodes them.
type sharedReader struct{ client.Reader }

func (r sharedReader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return r.Reader.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
}
