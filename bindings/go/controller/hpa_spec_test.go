package controller_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reckon"
)

type fields = map[string]any

// Autoscalers are generated with few faults each, so that every one of them decides some verdict.
func TestTheRuleOnAutoscalersAgreesWithTheAPIServer(t *testing.T) {
	config := rest.CopyConfig(server.Config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	user, err := client.New(config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const total = 3000
	generate, refusals := autoscalers{rand.New(rand.NewPCG(1, 1))}, 0
	for range total {
		text, _ := json.Marshal(generate.autoscaler())
		var sent unstructured.Unstructured
		if err := sent.UnmarshalJSON(text); err != nil {
			t.Fatal(err)
		}
		refusal := user.Create(t.Context(), &sent, client.DryRunAll)
		if refusal != nil && !apierrors.IsInvalid(refusal) && !apierrors.IsBadRequest(refusal) {
			t.Fatal(refusal)
		}
		review, err := reckon.AdmissionReview(t.Context(), reckon.ReviewRequest{Request: fields{
			"operation": "CREATE", "kind": metav1.GroupVersionKind(autoscaler), "object": json.RawMessage(text),
		}})
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(review.Denied, "hpa.spec-invalid") != (refusal != nil) {
			t.Errorf("%s\nthe server: %v\nreckon: %v", text, refusal, review.Findings)
		}
		if refusal != nil {
			refusals++
		}
	}
	t.Logf("the server refused %d of %d", refusals, total)
	if refusals < total/5 || refusals > total*4/5 {
		t.Error("too few of one verdict")
	}
}

// autoscalers leaves out what is known to differ: a minimum of zero and a negative tolerance, on which the server's feature
// gates decide, and the two metrics that it stores but can never work out.
type autoscalers struct{ *rand.Rand }

// mostly gives the usual value, and now and then one of the others. Nil is absent.
func (g autoscalers) mostly(usual any, others ...any) any {
	if g.IntN(25) > 0 {
		return usual
	}
	return others[g.IntN(len(others))]
}

func (g autoscalers) autoscaler() fields {
	spec := fields{
		"scaleTargetRef": g.mostly(g.reference("apps/v1", "Deployment"), nil, g.reference("v1", "ReplicationController")),
		"minReplicas":    g.mostly(2, nil, -1, 1, 5, 6),
		"maxReplicas":    g.mostly(5, nil, -1, 0, 1, 2),
	}
	version := g.mostly("autoscaling/v2", "autoscaling/v1")
	if version == "autoscaling/v1" {
		spec["targetCPUUtilizationPercentage"] = []any{nil, -1, 0, 1, 500}[g.IntN(5)]
	} else {
		spec["metrics"] = g.some(2, g.metric)
		spec["behavior"] = []any{nil, fields{"scaleUp": g.rules()}, fields{"scaleDown": g.rules()}}[g.IntN(3)]
	}
	return fields{"apiVersion": version, "kind": autoscaler.Kind, "metadata": fields{"name": "web", "namespace": "default"}, "spec": spec}
}

func (g autoscalers) some(most int, one func() fields) (list []fields) {
	for range g.IntN(most + 1) {
		list = append(list, one())
	}
	return list
}

func (g autoscalers) name(usual string) any {
	return g.mostly(usual, nil, "", ".", "..", "a/b", "50%", "With Space", "-a", "a.b")
}

func (g autoscalers) reference(version, kind string) fields {
	return fields{"apiVersion": g.mostly(version, nil, "v1", "apps", "/v1", "apps/", "a/b/c"), "kind": g.name(kind), "name": g.name("web")}
}

func (g autoscalers) metric() fields {
	types := []string{"Resource", "ContainerResource", "Pods", "Object", "External"}
	keys := []string{"resource", "containerResource", "pods", "object", "external"}
	own, other := g.IntN(len(types)), g.IntN(len(types))
	metric := fields{"type": g.mostly(types[own], nil, "resource", types[other])}
	metric[keys[other]] = g.mostly(nil, g.source(types[other]), fields{})
	metric[keys[own]] = g.mostly(g.source(types[own]), nil, fields{})
	return metric
}

func (g autoscalers) source(kind string) fields {
	source := fields{"target": g.mostly(g.target(kind), nil)}
	switch kind {
	case "ContainerResource":
		source["container"] = g.name("app")
		fallthrough
	case "Resource":
		odd := []any{"memory", "gpu", "CPU", "hugepages-2Mi", "ephemeral-storage", "example.com/gpu", "requests.example.com/gpu", "kubernetes.io/x", "a/b/c", nil}
		source["name"] = []any{"cpu", "cpu", odd[g.IntN(len(odd))]}[g.IntN(3)]
	case "Object":
		source["describedObject"] = g.mostly(g.reference("v1", "Service"), nil)
		fallthrough
	default:
		source["metric"] = g.mostly(fields{"name": g.name("requests")}, nil)
	}
	return source
}

func (g autoscalers) target(kind string) fields {
	amount := func() any { return g.mostly("500m", 0, "-1", "1GB", 3, "1n", "1e3") }
	values := fields{"averageValue": amount(), "value": amount(), "averageUtilization": g.mostly(60, 0, -1, 1, 900)}
	types := map[string]string{"averageValue": "AverageValue", "value": "Value", "averageUtilization": "Utilization"}
	keys := []string{"averageValue", "value", "averageUtilization"}
	own, extra := keys[max(0, g.IntN(5)-2)], keys[g.IntN(len(keys))]
	target := fields{"type": g.mostly(types[own], nil, "utilization", "Utilization")}
	target[extra] = g.mostly(nil, values[extra])
	target[own] = values[own]
	if kind != "Object" {
		target[own] = g.mostly(values[own], nil)
	}
	return target
}

func (g autoscalers) rules() fields {
	policy := func() fields {
		return fields{
			"type":          g.mostly("Pods", "Percent", "pods", nil),
			"value":         g.mostly(4, nil, 0, -1, 1),
			"periodSeconds": g.mostly(60, nil, 0, 1, 1800, 1801),
		}
	}
	return fields{
		"stabilizationWindowSeconds": g.mostly(nil, -1, 0, 3600, 3601),
		"selectPolicy":               g.mostly(nil, "Max", "Min", "Disabled", "Maximum", "max", ""),
		"tolerance":                  g.mostly(nil, "0.05", 0, "lots"),
		"policies":                   g.mostly(g.some(2, policy), []fields{}),
	}
}
