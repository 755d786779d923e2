package controller

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlcontroller "sigs.k8s.io/controller-runtime/pkg/controller"

	"reckon"
)

// Options is what a host supplies. The zero value runs an operation with its defaults.
type Options struct {
	// Settings are those of the operation's area, such as a [reckon.UpgradeSettings], or the same as JSON text in a
	// []byte.
	Settings any

	// CachedReads takes objects from the manager's cache, where they are otherwise read from the API server. The
	// cache then holds every kind that is read, except for Secrets and lists by field. It can lag: a write that
	// rests on an old version is refused and retried, but an object that has not arrived yet reads as absent.
	CachedReads bool

	// Clock tells the time and runs the timers. Nil means the real one.
	Clock clock.WithTicker

	// The remaining fields are for reconcilers only.

	// Shadow makes a reconciler write nothing and record no events, so that it can run beside the controller that it
	// is to replace. It logs each write that it would have made, and counts it in reckon_shadow_writes_total. One
	// that it still wants after ShadowGrace is a difference, and counts in reckon_shadow_differences_total.
	Shadow bool

	// ShadowGrace is the time that the other controller has to make a write, and is given twice if the object changes
	// meanwhile. Zero means 30 seconds.
	ShadowGrace time.Duration

	// Clusters is needed once a pass reads or writes in another cluster.
	Clusters Clusters

	// Metrics is required by hpa.reconcileRecommendation and hpa.checkBreach.
	Metrics Metrics

	// Hook, if set, runs before each pass.
	Hook Hook

	// Name is the controller's name in logs and metrics. Empty means the operation's, such as "upgrade_reconcilejob".
	Name string

	// Controller has controller-runtime's own options, such as MaxConcurrentReconciles. Its Reconciler is ignored.
	Controller ctrlcontroller.Options
}

func (o Options) clock() clock.WithTicker {
	if o.Clock == nil {
		return clock.RealClock{}
	}
	return o.Clock
}

// settings lets JSON text stand for the settings, as it does in the typed requests.
func (o Options) settings() any {
	if text, ok := o.Settings.([]byte); ok {
		return reckon.Document(text)
	}
	return o.Settings
}

// decodeSettings fills the settings of a typed request, and refuses those of another area.
func (o Options) decodeSettings(into any) error {
	text, err := json.Marshal(o.settings())
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	if err != nil {
		return fmt.Errorf("read Options.Settings as %T: %w", into, err)
	}
	return nil
}

// A Pass is one run of a reconcile operation that is about to be planned.
type Pass struct {
	// Op is the operation, such as "worker.reconcile".
	Op string
	// Target is the object to reconcile. It may be gone.
	Target reckon.Target
	// Now is the time of the pass.
	Now time.Time
	// Objects is what has been read for it.
	Objects []*unstructured.Unstructured
	// Fields are added to the request: "wanted", for example, from a provider that generates its own deployments.
	Fields map[string]any
	// Shadow is [Options.Shadow]. A [Hook] must then write nothing either.
	Shadow bool
}

// A Hook does the host's share of a pass, such as writing a Worker's MachineClasses.
type Hook interface {
	// BeforePass may add to pass.Fields. If it says that it wrote to the cluster, the objects are read again.
	// An error ends the pass, which is retried with backoff.
	BeforePass(ctx context.Context, pass *Pass) (wrote bool, err error)
}

// HookFunc makes a [Hook] of a function.
type HookFunc func(ctx context.Context, pass *Pass) (wrote bool, err error)

// BeforePass calls f.
func (f HookFunc) BeforePass(ctx context.Context, pass *Pass) (bool, error) { return f(ctx, pass) }

// Clusters finds the clusters that queries and actions name.
type Clusters interface {
	// Client returns a client for a cluster as the target sees it: "user" is a Kubermatic Cluster's user cluster,
	// and "garden" a Worker's garden. It is called for every query and action there, so it should keep its clients.
	Client(ctx context.Context, cluster string, target reckon.Target) (client.Client, error)
}

// ClustersFunc makes [Clusters] of a function.
type ClustersFunc func(ctx context.Context, cluster string, target reckon.Target) (client.Client, error)

// Client calls f.
func (f ClustersFunc) Client(ctx context.Context, cluster string, target reckon.Target) (client.Client, error) {
	return f(ctx, cluster, target)
}

func otherCluster(ctx context.Context, clusters Clusters, name string, target reckon.Target) (client.Client, error) {
	if clusters == nil {
		return nil, fmt.Errorf("the cluster %q is needed, and Clusters is not set", name)
	}
	other, err := clusters.Client(ctx, name, target)
	if err != nil {
		return nil, fmt.Errorf("reach the cluster %q: %w", name, err)
	}
	return other, nil
}
