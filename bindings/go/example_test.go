package reckon_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"reckon"
)

// One pass of a controller: objects and the time go in, the writes to make come out.
func Example() {
	config := []byte(`{
		"apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "UpgradeConfig",
		"metadata": {"namespace": "upgrades", "name": "weekly", "creationTimestamp": "2027-01-04T00:00:00Z"},
		"spec": {
			"schedule": {"cron": "0 22 * * 2", "location": "UTC"},
			"pinVersionWindow": "4h", "maxSchedulingDelay": "1h", "maxUpgradeStartDelay": "1h"
		}
	}`)
	version := map[string]any{
		"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion",
		"metadata": map[string]any{"name": "version"},
	}
	plan, err := reckon.UpgradeReconcileConfig(context.Background(), reckon.ReconcileRequest[reckon.UpgradeSettings]{
		Target:  reckon.Target{Namespace: "upgrades", Name: "weekly"},
		Now:     time.Date(2027, time.January, 5, 18, 0, 0, 0, time.UTC),
		Objects: []reckon.Object{config, version},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, action := range plan.Actions {
		if action.Verb == reckon.VerbCreate {
			job := action.Object.Map()
			fmt.Println("create", job["kind"], job["spec"].(map[string]any)["startAfter"])
		}
	}
	// Output: create UpgradeJob 2027-01-05T22:00:00Z
}

func ExampleUpgradeNextRuns() {
	next, err := reckon.UpgradeNextRuns(context.Background(), reckon.NextRunsRequest{
		Cron:     "0 22 * * 2",
		ISOWeek:  "@odd",
		Location: "Europe/Zurich",
		After:    time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC),
		Count:    reckon.Ptr[uint32](2),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(next.Runs)
	// Output: [2027-01-05 21:00:00 +0000 UTC 2027-01-19 21:00:00 +0000 UTC]
}

func ExampleWorkerDistribute() {
	request := reckon.DistributeRequest{Value: reckon.FromInt32(5), ZoneCount: 3}
	distribution, err := reckon.WorkerDistribute(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(distribution.Zones)
	// Output: [2 2 1]
}

func ExampleDistributePercentOverZones() {
	for zone := range int32(3) {
		fmt.Println(reckon.DistributePercentOverZones(context.Background(), zone, "50%", 3, 4))
	}
	// Output:
	// 75% <nil>
	// 38% <nil>
	// 38% <nil>
}

func ExampleDiskSize() {
	fmt.Println(reckon.DiskSize(context.Background(), "50Gi"))
	// Output: 50 <nil>
}

func ExampleValidateMachineDeployment() {
	deployment := []byte(`{"spec": {"template": {"spec": {"versions": {"kubelet": "1.35.0"}}}}}`)
	_, err := reckon.ValidateMachineDeployment(context.Background(), deployment, "1.33.2")
	if invalid := new(reckon.InvalidDeploymentError); errors.As(err, &invalid) {
		fmt.Println(invalid.Reason)
	}
	// Output: VersionSkew
}

func ExampleNewInstallerProfileRejectionChecker() {
	revisions := func(context.Context) ([]reckon.Object, error) {
		return []reckon.Object{map[string]any{
			"metadata": map[string]any{"namespace": "openshift-kube-controller-manager", "name": "config-6"},
			"data":     map[string]any{"config.yaml": `{"extendedArguments": {"node-monitor-grace-period": ["40s"]}}`},
		}}, nil
	}
	settings := reckon.LatencySettings{Operator: reckon.BuiltInOperatorKubeControllerManager}
	check := reckon.NewInstallerProfileRejectionChecker(revisions, settings)
	for _, profile := range []string{"MediumUpdateAverageReaction", "LowUpdateSlowReaction"} {
		rejected, _, err := check(context.Background(), profile, []int32{6, 6, 6})
		fmt.Println(profile, rejected, err)
	}
	// Output:
	// MediumUpdateAverageReaction false <nil>
	// LowUpdateSlowReaction true <nil>
}

func ExampleError() {
	_, err := reckon.WorkerDistribute(context.Background(), reckon.DistributeRequest{Value: reckon.FromInt32(5)})
	if refusal := new(reckon.Error); errors.As(err, &refusal) {
		fmt.Println(refusal.Code, "at", refusal.Path)
	}
	// Output: InvalidRequest at zoneCount
}
