package controller

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
)

const (
	defaultShadowGrace = 30 * time.Second
	// fieldsLogged keeps the line for a large patch readable.
	fieldsLogged = 20
)

var (
	shadowLabels = []string{"controller", "reason", "verb", "kind", "subresource"}
	shadowWrites = sync.OnceValue(func() *prometheus.CounterVec {
		return newCounter("reckon_shadow_writes_total", "Writes that a shadow reconciler would have made.", shadowLabels...)
	})
	shadowDifferences = sync.OnceValue(func() *prometheus.CounterVec {
		help := "Writes that a shadow reconciler still wanted after the other controller had had its time."
		return newCounter("reckon_shadow_differences_total", help, shadowLabels...)
	})
)

// newCounter returns a counter that the manager's metrics endpoint serves.
func newCounter(name, help string, labels ...string) *prometheus.CounterVec {
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	metrics.Registry.MustRegister(counter)
	return counter
}

// opsThatAlwaysWrite queue a run whenever they are woken, so a second pass says nothing about the other controller.
var opsThatAlwaysWrite = []string{"hpa.reconcilePolicy", "hpa.reconcileWorkload", opCheckBreach}

// A shadow takes plans in the place of an [Applier]. It is woken by the same changes as the controller beside it, and
// often sooner, so a write is a difference only if a later pass still wants it.
type shadow struct {
	controller string
	grace      time.Duration
	compares   bool

	mutex sync.Mutex
	// wanted has the writes of each target's last plan.
	wanted map[reckon.Target]map[intent]pending
}

// An intent is a write without its content, in which times may differ from pass to pass.
type intent struct {
	subject                   identity
	reason, verb, subresource string
}

type pending struct {
	// due is when it becomes a difference.
	due time.Time
	// version is that of its object when it was first wanted.
	version                  string
	isExtended, isDifference bool
}

func newShadow(controller, op string, options Options) *shadow {
	s := &shadow{
		controller: controller,
		grace:      cmp.Or(options.ShadowGrace, defaultShadowGrace),
		compares:   !slices.Contains(opsThatAlwaysWrite, op),
		wanted:     map[reckon.Target]map[intent]pending{},
	}
	// A zero tells "none" from "not running".
	s.counter(shadowWrites(), intent{})
	if s.compares {
		s.counter(shadowDifferences(), intent{})
	}
	return s
}

func (s *shadow) observe(ctx context.Context, pass *Pass, plan reckon.Plan) (reconcile.Result, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	before, now := s.wanted[pass.Target], map[intent]pending{}
	for _, action := range plan.Actions {
		object, err := subject(action)
		if err != nil {
			return reconcile.Result{}, err
		}
		write := intent{identify(action.Cluster, object), action.Reason, string(action.Verb), string(action.Subresource)}
		if _, isRepeat := now[write]; isRepeat || action.Bookkeeping {
			continue
		}
		state, isKnown := before[write]
		switch {
		case !isKnown:
			state = pending{due: pass.Now.Add(s.grace), version: versionOf(action)}
			s.report(ctx, "Would write", shadowWrites(), write, action)
		case state.isDifference || pass.Now.Before(state.due):
		case !state.isExtended && state.version != versionOf(action):
			// The other controller may have made the write, and a further change have called for it again just now.
			state.due, state.isExtended = pass.Now.Add(s.grace), true
		default:
			state.isDifference = true
			s.report(ctx, "Differs from the other controller", shadowDifferences(), write, action)
		}
		now[write] = state
	}

	delete(s.wanted, pass.Target)
	if s.compares && len(now) > 0 {
		s.wanted[pass.Target] = now
	}
	result, err := conclude(ctx, plan)
	for _, state := range s.wanted[pass.Target] {
		// After a failure, the retries bring the later pass.
		if left := state.due.Sub(pass.Now); err == nil && !state.isDifference {
			result.RequeueAfter = min(cmp.Or(result.RequeueAfter, left), left)
		}
	}
	return result, err
}

func versionOf(action reckon.Action) string {
	return ptr.Deref(ptr.Deref(action.Target, reckon.ActionTarget{}).ResourceVersion, "")
}

func (s *shadow) counter(of *prometheus.CounterVec, write intent) prometheus.Counter {
	return of.WithLabelValues(s.controller, write.reason, write.verb, write.subject.kind.Kind, write.subresource)
}

// report names a patch's fields without their values, which may be credentials.
func (s *shadow) report(ctx context.Context, what string, in *prometheus.CounterVec, write intent, action reckon.Action) {
	s.counter(in, write).Inc()
	fields := fieldsOf(action.Patch.Map(), "")
	log.FromContext(ctx).Info(what, "verb", write.verb, "subject", write.subject.String(), "reason", write.reason,
		"message", action.Message, "fields", fields[:min(len(fields), fieldsLogged)])
}

func fieldsOf(patch map[string]any, prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(patch)) {
		if inner, _ := patch[key].(map[string]any); len(inner) > 0 {
			paths = append(paths, fieldsOf(inner, prefix+key+".")...)
		} else {
			paths = append(paths, prefix+key)
		}
	}
	return paths
}
