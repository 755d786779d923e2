package main

import (
	"fmt"
	"strings"
)

type object = map[string]any

// A rule is one of reckon's, and the name of the files that have it in Rego and in CEL.
type rule struct{ id, file string }

var (
	zonesReordered   = rule{"worker.zones-reordered", "zones_reordered"}
	secondAutoscaler = rule{"hpa.second-autoscaler", "second_autoscaler"}
)

// A scenario is an AdmissionRequest, the other objects of its namespace, and the right verdict.
type scenario struct {
	name        string
	rule        rule
	request     object
	autoscalers []object
	// workloads go to reckon alone, for its other rules.
	workloads []object
	denied    bool
}

const allowed, denied = false, true

func timedScenarios() []scenario {
	sameObjects := newAutoscaler("the same, with no Deployments for reckon", 100, "app-50", denied)
	sameObjects.workloads = nil
	return []scenario{
		zoneEdit("a zone is appended", "aws", "a b c d", allowed),
		zoneEdit("two zones swap", "aws", "b a c", denied),
		newAutoscaler("the first autoscaler of its namespace", 0, "shop", allowed),
		newAutoscaler("a second autoscaler, among 10", 10, "app-5", denied),
		newAutoscaler("a second autoscaler, among 100", 100, "app-50", denied),
		sameObjects,
	}
}

// edgeScenarios have each condition of the rules decide a verdict, so that no engine is fast by leaving one out.
func edgeScenarios() []scenario {
	creation := zoneEdit("a Shoot is created", "aws", "b a c", allowed)
	creation.request["operation"], creation.request["oldObject"] = "CREATE", nil
	renamed := zoneEdit("a new pool has other zones", "aws", "b a c", allowed)
	at(renamed.request, "object", "spec", "provider")["workers"].([]object)[0]["name"] = "front"

	rival := func(name string, denied bool, field, value string, path ...string) scenario {
		s := newAutoscaler(name, 3, "app-1", denied)
		at(s.autoscalers[1], path...)[field] = value
		return s
	}
	return []scenario{
		creation,
		renamed,
		zoneEdit("the zones stay", "aws", "a b c", allowed),
		zoneEdit("a zone is inserted", "gcp", "a d b c", denied),
		zoneEdit("a zone is replaced", "azure", "a b d", denied),
		zoneEdit("the last zone goes", "openstack", "a b", denied),
		zoneEdit("zones swap on another provider", "metal", "b a c", allowed),
		newAutoscaler("the target is free", 3, "shop", allowed),
		rival("the rival is the autoscaler itself", allowed, "name", "new", "metadata"),
		rival("the rival is being deleted", allowed, "deletionTimestamp", "2027-01-05T21:00:00Z", "metadata"),
		rival("the rival scales another kind", allowed, "kind", "StatefulSet", "spec", "scaleTargetRef"),
		rival("the rival scales another group", allowed, "apiVersion", "example.com/v1", "spec", "scaleTargetRef"),
		rival("the rival names another version", denied, "apiVersion", "apps/v1beta2", "spec", "scaleTargetRef"),
	}
}

// zoneEdit gives other zones to the first of three pools, which was in a, b and c.
func zoneEdit(name, provider, zones string, denied bool) scenario {
	request := admissionRequest(shoot(provider, zones))
	request["operation"], request["oldObject"] = "UPDATE", shoot(provider, "a b c")
	return scenario{name: name, rule: zonesReordered, request: request, denied: denied}
}

// newAutoscaler creates one in a namespace that has the Deployment "shop", and some others with an autoscaler each.
func newAutoscaler(name string, others int, target string, denied bool) scenario {
	s := scenario{name: name, rule: secondAutoscaler, request: admissionRequest(hpa("new", target)), denied: denied}
	s.autoscalers, s.workloads = []object{}, []object{deployment("shop")}
	for i := range others {
		app := fmt.Sprint("app-", i)
		s.autoscalers, s.workloads = append(s.autoscalers, hpa(app, app)), append(s.workloads, deployment(app))
	}
	return s
}

func admissionRequest(created object) object {
	group, version, _ := strings.Cut(created["apiVersion"].(string), "/")
	return object{
		"operation": "CREATE", "kind": object{"group": group, "version": version, "kind": created["kind"]},
		"namespace": "retail", "name": at(created, "metadata")["name"], "object": created, "oldObject": nil,
		"userInfo": object{"username": "deployer", "groups": []string{"system:authenticated"}},
	}
}

func shoot(provider, firstPoolsZones string) object {
	pool := func(name, letters string) object {
		zones := strings.Fields(letters)
		for i := range zones {
			zones[i] = "eu-north-1" + zones[i]
		}
		return object{
			"name": name, "minimum": 4, "maximum": 40, "maxSurge": 4, "maxUnavailable": 0, "zones": zones,
			"machine": object{"type": "m7i.large", "image": object{"name": "gardenlinux", "version": "1801.4.0"}},
			"cri":     object{"name": "containerd"}, "volume": object{"type": "gp3", "size": "50Gi"},
		}
	}
	pools := []object{pool("web", firstPoolsZones), pool("batch", "a b c"), pool("data", "a b c")}
	return manifest("core.gardener.cloud/v1beta1", "Shoot", "shop", object{
		"cloudProfile": object{"name": provider}, "credentialsBindingName": "cloud", "region": "eu-north-1",
		"kubernetes": object{"version": "1.33.3"}, "networking": object{"type": "calico", "nodes": "10.40.0.0/16"},
		"provider": object{"type": provider, "workers": pools},
	})
}

func hpa(name, target string) object {
	cpu := object{"name": "cpu", "target": object{"type": "Utilization", "averageUtilization": 60}}
	return manifest("autoscaling/v2", "HorizontalPodAutoscaler", name, object{
		"scaleTargetRef": object{"apiVersion": "apps/v1", "kind": "Deployment", "name": target},
		"minReplicas":    2, "maxReplicas": 20, "metrics": []object{{"type": "Resource", "resource": cpu}},
	})
}

func deployment(name string) object {
	labels, resources := object{"app": name}, object{"requests": object{"cpu": "250m", "memory": "256Mi"}}
	container := object{"name": "app", "image": "registry.example.com/" + name, "resources": resources}
	return manifest("apps/v1", "Deployment", name, object{
		"selector": object{"matchLabels": labels},
		"template": object{"metadata": object{"labels": labels}, "spec": object{"containers": []object{container}}},
	})
}

func manifest(apiVersion, kind, name string, spec object) object {
	metadata := object{"namespace": "retail", "name": name}
	return object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec}
}

func at(value object, path ...string) object {
	for _, key := range path {
		value = value[key].(object)
	}
	return value
}
