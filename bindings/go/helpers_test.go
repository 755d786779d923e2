package reckon_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"reckon"
)

// These have the shape of the Kubernetes and Gardener types, which this module does not depend on.
type (
	metadata struct {
		Name string `json:"name,omitempty"`
	}
	resource struct {
		APIVersion string          `json:"apiVersion,omitempty"`
		Kind       string          `json:"kind,omitempty"`
		Metadata   metadata        `json:"metadata"`
		Spec       json.RawMessage `json:"spec,omitempty"`
	}
	extensionCluster struct {
		ObjectMeta                metadata
		CloudProfile, Seed, Shoot *resource
	}
)

func workerWithImage(version string) reckon.MachineDeploymentsRequest {
	worker := []byte(`{"metadata": {"namespace": "shoot--shop--prod", "name": "prod"}, "spec": {"type": "aws", "region": "north",
		"pools": [{"name": "web", "machineType": "large", "machineImage": {"name": "linux", "version": "` + version + `"},
			"nodeAgentSecretName": "agent", "volume": {"size": "50Gi"}, "minimum": 1, "maximum": 2, "zones": ["north-a"]}],
		"infrastructureProviderStatus": {"iam": {"instanceProfiles": [{"purpose": "nodes", "name": "nodes"}]}, "vpc": {
			"securityGroups": [{"purpose": "nodes", "id": "sg"}], "subnets": [{"purpose": "nodes", "id": "a", "zone": "north-a"}]}}}}`)
	return reckon.MachineDeploymentsRequest{Worker: worker, Cluster: reckon.DecodedCluster(&extensionCluster{
		ObjectMeta: metadata{"shoot--shop--prod"},
		Shoot:      &resource{Spec: []byte(`{"kubernetes": {"version": "1.33.5"}}`)},
		CloudProfile: &resource{Spec: []byte(`{"machineTypes": [{"name": "large", "cpu": "4", "memory": "16Gi"}], "providerConfig":
			{"machineImages": [{"name": "linux", "versions": [{"version": "1.0.0", "regions": [{"name": "north", "ami": "ami-1"}]}]}]}}`)},
	})}
}

func TestAnUnknownImageIsAnError(t *testing.T) {
	wanted, images, err := reckon.GenerateMachineDeployments(t.Context(), workerWithImage("1.0.0"))
	if err != nil || len(wanted) != 1 || !slices.Equal(images, []reckon.PoolImage{{PoolName: "web", Image: "ami-1"}}) {
		t.Errorf("got %v, %v, %v", wanted, images, err)
	}
	var failed *reckon.FailureError
	_, _, err = reckon.GenerateMachineDeployments(t.Context(), workerWithImage("2.0.0"))
	if !errors.As(err, &failed) || failed.Failure.Reason != reckon.FailureMachineImageNotFound || !strings.Contains(err.Error(), "2.0.0") {
		t.Errorf("got %v", err)
	}
	// Callers of the first release look at the result.
	if result, err := reckon.WorkerMachineDeployments(t.Context(), workerWithImage("2.0.0")); err != nil || result.Failure == nil {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestAFailureAsAnErrorNamesAllFaults(t *testing.T) {
	if err := (reckon.Plan{}).Failure.Err(); err != nil {
		t.Errorf("without a failure: got %v", err)
	}
	failure := &reckon.Failure{Reason: "A", Message: "one", Others: []reckon.Failure{{Reason: "B", Message: "two"}}}
	if got := failure.Err().Error(); got != "A: one; B: two" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyADecodedClusterPassesForOne(t *testing.T) {
	for want, cluster := range map[string]any{
		"is not an object":        (*extensionCluster)(nil),
		"needs no DecodedCluster": resource{Kind: "Cluster"},
		"spec.shoot":              extensionCluster{},
	} {
		request := workerWithImage("1.0.0")
		request.Cluster = reckon.DecodedCluster(cluster)
		if _, _, err := reckon.GenerateMachineDeployments(t.Context(), request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTypedItemsGetTheirKind(t *testing.T) {
	items := []resource{{Metadata: metadata{"a"}}, {Metadata: metadata{"b"}}}
	policy := []byte(`{"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "metadata": {"name": "safe"}}`)
	request := reckon.PlanRequest{Now: time.Date(2027, time.January, 5, 21, 0, 0, 0, time.UTC)}
	request.Objects = append(reckon.ObjectsWithKind("apps/v1", "Deployment", items), policy)
	if plan, err := reckon.ComputePlan(t.Context(), request); err != nil || plan.Summary.Created != 2 {
		t.Errorf("got %+v, %v", plan.Summary, err)
	}
	request.Objects = append(reckon.Objects(items), policy)
	if _, err := reckon.ComputePlan(t.Context(), request); err == nil {
		t.Error("items without a kind were passed over")
	}
}

func TestAChangeIsReviewedAsItsAdmissionRequest(t *testing.T) {
	usual := &resource{Metadata: metadata{"cluster"}, Spec: []byte(`{}`)}
	slow := &resource{Metadata: metadata{"cluster"}, Spec: []byte(`{"workerLatencyProfile": "LowUpdateSlowReaction"}`)}
	node := func(object *resource) reckon.Object { return reckon.WithKind("config.openshift.io/v1", "Node", object) }
	for _, c := range []struct {
		name            string
		change          reckon.AdmissionChange
		denied, refusal string
	}{
		{"creation", reckon.AdmissionChange{New: node(usual), Old: (*resource)(nil)}, "", ""},
		{"update", reckon.AdmissionChange{New: node(slow), Old: node(usual)}, "latency.extreme-transition", ""},
		{"one kind for both", reckon.AdmissionChange{New: slow, Old: node(usual)}, "latency.extreme-transition", ""},
		{"deletion", reckon.AdmissionChange{Old: node(usual)}, "latency.config-deleted", ""},
		{"core group", reckon.AdmissionChange{Old: reckon.WithKind("v1", "Node", usual)}, "", ""},
		{"nothing", reckon.AdmissionChange{}, "", "needs New, Old or both"},
		{"no kind", reckon.AdmissionChange{New: slow, Old: usual}, "", "WithKind"},
		{"no group", reckon.AdmissionChange{Old: resource{Kind: "Node"}}, "", "WithKind"},
		{"two kinds", reckon.AdmissionChange{New: reckon.WithKind("v1", "Node", slow), Old: node(usual)}, "", "Old is a Node.config"},
		{"YAML", reckon.AdmissionChange{New: []byte("kind: Node")}, "", "New is not a Kubernetes object"},
	} {
		review, err := reckon.AdmissionReview(t.Context(), reckon.ReviewRequest{Request: c.change})
		if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) || strings.Join(review.Denied, " ") != c.denied {
			t.Errorf("%s: got %v, %v", c.name, review.Denied, err)
		}
	}
}
