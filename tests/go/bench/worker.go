package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"reckon/tests/corpus"
)

func init() {
	add(row{name: "worker.machineDeployments, three zones", yardstick: unmarshalling, goal: 1, prepare: func() pair {
		c := must(corpus.Find("worker-deployments", "aws/three-zones-integers"))
		return againstUnmarshalling(c.Op, c.Request)
	}})
	add(row{name: "worker.reconcile, 400 machines", yardstick: unmarshalling, goal: 1, prepare: func() pair {
		return againstUnmarshalling("worker.reconcile", largeWorker(40, 10))
	}})
}

const machine = `{"apiVersion": "machine.sapcloud.io/v1alpha1", "kind": "Machine",
	"metadata": {"name": "%[2]s-a-%[3]d", "namespace": %[1]q, "uid": "%[2]s-%[3]d",
		"creationTimestamp": "2027-07-23T17:00:12Z", "labels": {"name": %[2]q, "node": "%[2]s-node-%[3]d"},
		"ownerReferences": [{"apiVersion": "machine.sapcloud.io/v1alpha1", "kind": "MachineSet", "name": "%[2]s-a", "uid": "o"}]},
	"spec": {"class": {"kind": "MachineClass", "name": "%[2]s-c1"}, "providerID": "vm://%[2]s-%[3]d"},
	"status": {"currentStatus": {"phase": "Running", "lastUpdateTime": "2027-07-23T17:05:12Z"}}}`

// largeWorker takes a healthy Worker with one deployment of three replicas, and gives it many, each with its machines.
func largeWorker(deployments, machinesEach int) []byte {
	var request struct {
		Target  map[string]string `json:"target"`
		Now     string            `json:"now"`
		Objects []json.RawMessage `json:"objects"`
		Wanted  []json.RawMessage `json:"wanted"`
	}
	must(0, json.Unmarshal(must(corpus.Find("worker-lifecycle", "availability: ready")).Request, &request))
	const original = "cpu-z1"
	objects, wanted := request.Objects, request.Wanted[0]
	request.Objects, request.Wanted = nil, nil
	for zone := range deployments {
		name := fmt.Sprintf("cpu-z%d", zone+1)
		rename := strings.NewReplacer(original, name,
			`eplicas":3`, fmt.Sprintf(`eplicas":%d`, machinesEach), `"maximum":5`, fmt.Sprintf(`"maximum":%d`, 2*machinesEach))
		request.Wanted = append(request.Wanted, []byte(rename.Replace(string(wanted))))
		for _, object := range objects {
			if zone == 0 || strings.Contains(string(object), original) {
				request.Objects = append(request.Objects, []byte(rename.Replace(string(object))))
			}
		}
		for i := range machinesEach {
			request.Objects = append(request.Objects, fmt.Appendf(nil, machine, request.Target["namespace"], name, i))
		}
	}
	return must(json.Marshal(request))
}
