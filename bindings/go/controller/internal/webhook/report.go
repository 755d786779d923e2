package webhook

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon"
)

var reviewCount = sync.OnceValue(func() *prometheus.CounterVec {
	options := prometheus.CounterOpts{Name: "reckon_reviews_total", Help: "Reviews, by how they were answered."}
	counter := prometheus.NewCounterVec(options, []string{"kind", "outcome"})
	metrics.Registry.MustRegister(counter)
	return counter
})

// reviewedKinds are those that have rules.
func reviewedKinds(ctx context.Context) (reviewed []reckon.KindInfo, err error) {
	all, err := reckon.ComputeKinds(ctx, reckon.KindsRequest{})
	for _, kind := range all.Kinds {
		if len(kind.Reviewed) > 0 {
			reviewed = append(reviewed, kind)
		}
	}
	return reviewed, err
}

// withReports counts every review, and logs those that found something.
func withReports(inner admission.Handler) (admission.Handler, error) {
	kinds, err := reviewedKinds(context.Background())
	// A caller can name any kind, and must not be able to add series.
	labels := map[schema.GroupKind]string{}
	for _, known := range kinds {
		kind := schema.GroupKind{Group: known.Group, Kind: known.Kind}
		labels[kind] = kind.String()
	}
	return admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		response := inner.Handle(ctx, request)
		kind, outcome := schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}, outcomeOf(response)
		reviewCount().WithLabelValues(cmp.Or(labels[kind], "other"), outcome).Inc()
		if outcome != "allowed" {
			log.FromContext(ctx).Info("Reviewed", "outcome", outcome, "operation", request.Operation,
				"message", response.Result.Message, "warnings", response.Warnings)
		}
		return response
	}), err
}

func outcomeOf(response admission.Response) string {
	switch {
	case response.Allowed && len(response.Warnings) == 0:
		return "allowed"
	case response.Allowed:
		return "warned"
	case response.Result.Code == http.StatusForbidden:
		return "denied"
	}
	return "error"
}
