package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// growthGoal is the most that ten times the input may cost.
const growthGoal = 15

type fields = map[string]any

// A growthCase is a command on input with two lists that grow together. Each selector matches few objects.
type growthCase struct {
	name string
	// arguments name the input NEW, and OLD for what old makes of it.
	arguments string
	size      int
	objects   func(size int) []any
	old       *strings.Replacer
}

const (
	planning = "plan -f NEW --now " + now
	appuio   = "managedupgrade.appuio.io/v1beta1"
)

var smallerMachines = strings.NewReplacer("large-8", "large-4")

var growthCases = []growthCase{
	{"plan: Policies and workloads", planning, 400, policiesAndWorkloads, nil},
	{"plan: UpgradeJobs and hooks", planning, 200, jobsAndHooks, nil},
	{"plan: windows and UpgradeConfigs", planning, 200, windowsAndConfigs, nil},
	{"plan: NodeForceDrains, nodes and pods", planning, 500, drainsAndNodes, nil},
	{"check: Policies", "check -f NEW", 500, policies, nil},
	{"check: HPAs with matchExpressions", "check -f NEW", 300, autoscalers, nil},
	{"check: rolling pools", "check -f NEW --old OLD", 100, shootWithPools, smallerMachines},
	{"diff: rolling pools", "diff OLD NEW", 100, shootWithPools, smallerMachines},
	{"calendar: windows and UpgradeConfigs", "calendar -f NEW --from 2027-01-05 --until 2027-01-19", 200, windowsAndConfigs, nil},
	{"why: scaled workloads and their pods", "why -f NEW --now " + now, 200, scaledWorkloads, nil},
	{"why: UpgradeJobs and hooks", "why -f NEW --now " + now, 200, jobsAndHooksAtRest, nil},
	{"metrics: UpgradeJobs and hooks", "metrics -f NEW", 200, jobsAndHooks, nil},
}

// growth times the command on each case, and on ten times its input.
func growth() {
	folder := must(os.MkdirTemp("", "reckon-growth"))
	defer os.RemoveAll(folder)
	fmt.Println("The command on ten times the input:")
	table := newTable("input", "time", "for a tenth", "ratio", "goal")
	for _, c := range growthCases {
		small, large := c.write(folder, c.size), c.write(folder, 10*c.size)
		t := tenfold(small, large)
		table.add(c.name, brief(t.ours), brief(t.yardstick), ratio(t.ratio), verdict(t.ratio, growthGoal))
	}
	table.print()
}

// write saves the input, and returns the command's arguments.
func (c growthCase) write(folder string, size int) []string {
	text := string(must(json.MarshalIndent(fields{"apiVersion": "v1", "kind": "List", "items": c.objects(size)}, "", " ")))
	newPath, oldPath := filepath.Join(folder, fmt.Sprint(size, "-new.json")), filepath.Join(folder, fmt.Sprint(size, "-old.json"))
	must(0, os.WriteFile(newPath, []byte(text), 0o644))
	if c.old != nil {
		must(0, os.WriteFile(oldPath, []byte(c.old.Replace(text)), 0o644))
	}
	return strings.Fields(strings.NewReplacer("NEW", newPath, "OLD", oldPath).Replace(c.arguments))
}

// item is the object with this number. Its label says which team it belongs to.
func item(apiVersion, kind string, number, team int, spec fields) fields {
	metadata := fields{"name": fmt.Sprint("n", number), "labels": teamLabels(team)}
	return fields{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec}
}

func teamLabels(team int) fields { return fields{"stage": "prod", "team": fmt.Sprint("t", team)} }

func selecting(team int) fields { return fields{"matchLabels": teamLabels(team)} }

var clusterVersion = fields{"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": fields{"name": "version"}}

func policies(size int) (all []any) {
	for i := range size {
		spec := fields{"riskIndex": i, "minReplicaPercentageCut": 100, "targetUtilization": 5 + i%50}
		all = append(all, item("ottoscaler.io/v1alpha1", "Policy", i, i, spec))
	}
	return all
}

func policiesAndWorkloads(size int) []any {
	all := policies(size / 10)
	for i := range size {
		all = append(all, item("apps/v1", "Deployment", i, i, fields{"replicas": 4}))
	}
	return all
}

func jobsAndHooks(size int) []any {
	all := []any{clusterVersion}
	template := fields{"spec": fields{"template": fields{"spec": fields{"containers": []any{fields{"name": "say", "image": "say:1"}}}}}}
	for i := range size {
		job := fields{"startAfter": "2027-02-01T20:00:00Z", "startBefore": "2027-02-01T21:00:00Z"}
		hook := fields{"events": []string{"Create"}, "run": "Next", "selector": selecting(i), "template": template}
		all = append(all, item(appuio, "UpgradeJob", i, i, job), item(appuio, "UpgradeJobHook", i, i, hook))
	}
	return all
}

func windowsAndConfigs(size int) []any {
	all := []any{clusterVersion}
	for i := range size {
		config := fields{"schedule": fields{"cron": "0 22 * * 2"}, "pinVersionWindow": "4h", "maxSchedulingDelay": "4h"}
		window := fields{"start": "2027-01-01T00:00:00Z", "end": "2027-02-01T00:00:00Z", "configSelector": selecting(i)}
		all = append(all, item(appuio, "UpgradeConfig", i, i, config), item(appuio, "UpgradeSuspensionWindow", i, i, window))
	}
	return all
}

func drainsAndNodes(size int) (all []any) {
	for i := range size {
		node := item("v1", "Node", i, i/10, nil)
		node["metadata"].(fields)["annotations"] = fields{"machineconfiguration.openshift.io/desiredDrain": "drain"}
		all = append(all, node, item("v1", "Pod", i, i, fields{"nodeName": fmt.Sprint("n", i)}))
	}
	for i := range size / 10 {
		all = append(all, item(appuio, "NodeForceDrain", i, i, fields{"nodeSelector": selecting(i), "nodeDrainGracePeriod": "20m"}))
	}
	return all
}

func autoscalers(size int) (all []any) {
	containers := []any{fields{"name": "app", "resources": fields{"requests": fields{"cpu": "1"}}}}
	for i := range size {
		selector := fields{"matchExpressions": []any{fields{"key": "team", "operator": "In", "values": []any{teamLabels(i)["team"]}}}}
		template := fields{"metadata": fields{"labels": teamLabels(i)}, "spec": fields{"containers": containers}}
		target := fields{"apiVersion": "apps/v1", "kind": "Deployment", "name": fmt.Sprint("n", i)}
		all = append(all, item("apps/v1", "Deployment", i, i, fields{"selector": selector, "template": template}),
			item("autoscaling/v2", "HorizontalPodAutoscaler", i, i, fields{"scaleTargetRef": target, "maxReplicas": 9}))
	}
	return all
}

func scaledWorkloads(size int) []any {
	all := autoscalers(size)
	ready := fields{"phase": "Running", "startTime": "2027-01-01T00:00:00Z", "conditions": []any{fields{"type": "Ready", "status": "True"}}}
	for i := range size {
		pod := item("v1", "Pod", i, i, fields{"containers": []any{fields{"name": "app", "resources": fields{"requests": fields{"cpu": "1"}}}}})
		usage := item("metrics.k8s.io/v1beta1", "PodMetrics", i, i, nil)
		pod["status"], usage["containers"] = ready, []any{fields{"name": "app", "usage": fields{"cpu": "900m"}}}
		all = append(all, pod, usage)
	}
	return all
}

// jobsAndHooksAtRest has a ClusterVersion with a status, without which `why` cannot tell.
func jobsAndHooksAtRest(size int) []any {
	served := maps.Clone(clusterVersion)
	served["status"] = fields{
		"desired":    fields{"version": "4.18.9"},
		"history":    []any{fields{"version": "4.18.9", "state": "Completed"}},
		"conditions": []any{fields{"type": "Available", "status": "True"}},
	}
	return append(jobsAndHooks(size)[1:], served)
}

func shootWithPools(size int) []any {
	var pools []any
	for i := range size {
		pools = append(pools, fields{
			"name": fmt.Sprint("p", i), "minimum": 1, "maximum": 4, "zones": []string{"north-a"},
			"machine": fields{"type": "large-8", "image": fields{"name": "gardenlinux", "version": "1877.6.0"}},
			"volume":  fields{"type": "fast", "size": "50Gi"},
		})
	}
	spec := fields{"region": "north", "kubernetes": fields{"version": "1.33.5"}, "provider": fields{"type": "aws", "workers": pools}}
	return []any{item("core.gardener.cloud/v1beta1", "Shoot", 0, 0, spec)}
}
