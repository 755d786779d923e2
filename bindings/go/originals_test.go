package reckon_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"reckon"
)

func TestAZoneMustBeOneOfTheZones(t *testing.T) {
	for _, zone := range []int32{-1, 3} {
		var refusal *reckon.Error
		if _, err := reckon.DistributeOverZones(t.Context(), zone, 5, 3); !errors.As(err, &refusal) || refusal.Path != "zoneIndex" {
			t.Errorf("zone %d: got %v", zone, err)
		}
	}
}

func TestWorkerPoolHashNeedsItsScheme(t *testing.T) {
	pool := []byte(`{"name": "ingest", "nodeAgentSecretName": "gardener-node-agent-ingest-d6d4686d847565a6"}`)
	if hash, err := reckon.WorkerPoolHash(t.Context(), reckon.HashSchemeV2, pool, nil); hash != "2fc8d" || err != nil {
		t.Errorf("got %q, %v", hash, err)
	}
	if hash, err := reckon.WorkerPoolHash(t.Context(), reckon.HashSchemeV2, pool, nil, "more"); hash == "2fc8d" || err != nil {
		t.Errorf("with additional data: got %q, %v", hash, err)
	}
	if hash, err := reckon.WorkerPoolHash(t.Context(), "", pool, nil); err == nil {
		t.Errorf("without a scheme: got %q", hash)
	}
}

func TestEachLookupFindsOnlyItsOwnName(t *testing.T) {
	wanted := []reckon.WantedDeployment{{Name: "deployment", ClassName: "class", SecretName: "secret"}}
	lookups := map[string]func(context.Context, []reckon.WantedDeployment, string) (bool, error){
		"deployment": reckon.HasDeployment, "class": reckon.HasClass, "secret": reckon.HasSecret,
	}
	for own, has := range lookups {
		for name := range lookups {
			if found, err := has(t.Context(), wanted, name); found != (name == own) || err != nil {
				t.Errorf("%s among the %s names: got %t, %v", name, own, found, err)
			}
		}
	}
}

func TestACompletedDeploymentCanBeValidated(t *testing.T) {
	deployment := []byte(`{"metadata": {"name": "north"}, "spec": {"replicas": 2, "template": {"spec": {"providerSpec":
		{"value": {"cloudProvider": "baremetal", "cloudProviderSpec": {}}}}}}}`)
	cluster := []byte(`{"apiVersion": "kubermatic.k8c.io/v1", "kind": "Cluster", "metadata": {"name": "shop"},
		"spec": {"version": "1.33.4", "cloud": {"dc": "north", "providerName": "baremetal", "baremetal": {}}}}`)
	datacenter := []byte(`{"spec": {"baremetal": {}}}`)
	settings := reckon.BootstrapSettings{SelectorSuffix: "abc"}
	completed, err := reckon.CompleteMachineDeployment(t.Context(), deployment, cluster, datacenter, nil, settings)
	if err != nil {
		t.Fatal(err)
	}
	valid, err := reckon.ValidateMachineDeployment(t.Context(), completed, "1.33.4")
	if err != nil || !strings.Contains(valid.String(), `"md-shop-abc"`) || !strings.Contains(valid.String(), `"1.33.4"`) {
		t.Errorf("got %s, %v", valid, err)
	}
}

func TestTheRevisionMatcherAsksItsLister(t *testing.T) {
	settings := reckon.LatencySettings{Operator: reckon.BuiltInOperatorKubeControllerManager}
	var outage error
	matches := reckon.NewInstallerRevisionConfigMatcher(func(context.Context) ([]reckon.Object, error) {
		return []reckon.Object{[]byte(`{"metadata": {"namespace": "openshift-kube-controller-manager", "name": "config-6"},
			"data": {"config.yaml": "{\"extendedArguments\": {\"node-monitor-grace-period\": [\"40s\"]}}"}}`)}, outage
	}, settings)
	for profile, want := range map[string]bool{"Default": true, "LowUpdateSlowReaction": false} {
		if match, message, err := matches(t.Context(), profile, []int32{6}); match != want || message == "" || err != nil {
			t.Errorf("%s: got %t, %q, %v", profile, match, message, err)
		}
	}
	outage = errors.New("no API server")
	if _, _, err := matches(t.Context(), "Default", []int32{6}); !errors.Is(err, outage) {
		t.Errorf("got %v", err)
	}
}
