package controller_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"reckon"
	"reckon/controller"
)

// A system is a story that ends in a settled state. The story also plays the cluster's other controllers.
type system struct {
	name  string
	story func(*world)
	// creates is all that the controllers may create on the way, by cluster and kind.
	creates map[string]int
}

var systems = []system{
	{"worker", workerRolls, map[string]int{"MachineDeployment": 2, "MachineClass": 4}},
	{"bootstrap", firstWorkersAreCreated, map[string]int{"user/MachineDeployment": 1}},
	{"latency", profileRollsOut, nil},
	{"upgrade", upgradeSucceeds, map[string]int{"UpgradeJob": 1, "Job": 1}},
	{"drain", drainIsForced, nil},
	{"hpa", autoscalerAppears, map[string]int{"PolicyRecommendation": 1, "HorizontalPodAutoscaler": 1}},
}

func TestEverySystemSettles(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system) { s.play(newWorld(t)) })
}

func forEachSystem(t *testing.T, test func(*testing.T, system)) {
	for _, s := range systems {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

func (s system) play(w *world) {
	s.story(w)
	w.stop()
	if !maps.Equal(w.writes.kinds, s.creates) {
		w.Errorf("created %v, want %v", w.writes.kinds, s.creates)
	}
}

// run starts the controllers of some operations, with just the rights that they need. The clock is the world's.
func (w *world) run(options controller.Options, ops ...string) {
	w.Helper()
	options.Clock = w.clock
	if w.beforeRun != nil {
		w.beforeRun(options, ops)
	}
	w.actAs(options, ops...)
	w.start(func(mgr manager.Manager) (err error) {
		for _, op := range ops {
			err = errors.Join(err, controller.Add(mgr, op, options))
		}
		return err
	})
}

func workerRolls(w *world) {
	const namespace = "shoot--shop--prod"
	w.seed("worker.yaml")
	w.run(controller.Options{Hook: classWriter{w.writes.client(admin, "")}}, "worker.reconcile")
	settle := func() (classes []any) {
		w.await("the Worker to succeed", func() bool {
			w.provideMachines(namespace)
			now := w.get(worker, namespace, "prod")
			return at(now, "status.lastOperation.state") == "Succeeded" &&
				at(now, "status.observedGeneration") == now.GetGeneration() && len(now.GetAnnotations()) == 0
		})
		for _, made := range w.list(machines, namespace) {
			w.equal("replicas", at(&made, "spec.replicas"), int64(2))
			classes = append(classes, at(&made, "spec.template.spec.class.name"))
		}
		w.equal("deployments", len(classes), 2)
		w.equal("classes", len(w.list(machineClass, namespace)), 2)
		return classes
	}
	before := settle()
	w.patch(w.get(worker, namespace, "prod"), `[
		{"op": "add", "path": "/metadata/annotations", "value": {"gardener.cloud/operation": "reconcile"}},
		{"op": "replace", "path": "/spec/pools/0/nodeAgentSecretName", "value": "gardener-node-agent-web-2"}]`)
	for _, class := range settle() {
		w.equal(fmt.Sprint(class, " is an old class"), slices.Contains(before, class), false)
	}
}

// classWriter is a provider's share of a Worker's pass.
type classWriter struct{ client client.Client }

func (c classWriter) BeforePass(ctx context.Context, pass *controller.Pass) (wrote bool, err error) {
	find := func(kind, name string) reckon.Object {
		i := slices.IndexFunc(pass.Objects, func(o *object) bool { return o.GetKind() == kind && o.GetName() == name })
		if i < 0 {
			return nil
		}
		return pass.Objects[i]
	}
	wanted, err := reckon.WorkerMachineDeployments(ctx, reckon.MachineDeploymentsRequest{
		Worker: find("Worker", pass.Target.Name), Cluster: find("Cluster", pass.Target.Namespace),
	})
	for _, one := range wanted.MachineDeployments {
		if find("MachineClass", one.ClassName) == nil && !pass.Shadow {
			class := &object{Object: map[string]any{"providerSpec": map[string]any{}}}
			class.SetGroupVersionKind(machineClass)
			class.SetNamespace(pass.Target.Namespace)
			class.SetName(one.ClassName)
			wrote, err = true, errors.Join(err, c.client.Create(ctx, class))
		}
	}
	pass.Fields["wanted"] = wanted.MachineDeployments
	return wrote, err
}

// provideMachines plays the machine-controller-manager.
func (w *world) provideMachines(namespace string) {
	for _, made := range w.list(machines, namespace) {
		if at(&made, "status.observedGeneration") == made.GetGeneration() {
			continue
		}
		w.create(fmt.Sprintf(`{apiVersion: machine.sapcloud.io/v1alpha1, kind: MachineSet,
			metadata: {namespace: %s, name: %s, labels: {name: %s}},
			spec: {template: {spec: {class: {kind: MachineClass, name: %[2]s}}}}}`,
			namespace, at(&made, "spec.template.spec.class.name"), made.GetName()))
		w.setStatus(&made, fmt.Sprintf(`{"observedGeneration": %d, "replicas": 2, "updatedReplicas": 2,
			"conditions": [{"type": "Available", "status": "True"}]}`, made.GetGeneration()))
	}
}

func firstWorkersAreCreated(w *world) {
	const condition = "status.conditions.MachineDeploymentReconciledSuccessfully.status"
	w.seed("bootstrap.yaml")
	clusters := func(_ context.Context, name string, target reckon.Target) (client.Client, error) {
		w.equal("the user cluster's owner", target.Name, "storefront")
		return w.client(name), nil
	}
	w.run(controller.Options{Clusters: controller.ClustersFunc(clusters)}, "bootstrap.reconcile")
	w.await("the first pass", func() bool { return at(w.get(userCluster, "", "storefront"), condition) == "True" })
	w.equal("deployments before the webhook is up", len(w.list(firstMachines, "kube-system")), 0)

	w.setStatus(w.get(deployment, "cluster-storefront", "machine-controller-webhook"),
		`{"replicas": 1, "readyReplicas": 1, "updatedReplicas": 1}`)
	w.await("the request to go", func() bool { return len(w.get(userCluster, "", "storefront").GetAnnotations()) == 0 })
	for _, made := range w.list(firstMachines, "kube-system") {
		w.equal("region", at(&made, "spec.template.spec.providerSpec.value.cloudProviderSpec.region"), "eu-north-1")
	}
}

func profileRollsOut(w *world) {
	w.seed("latency.yaml")
	settings := reckon.LatencySettings{Operator: reckon.BuiltInOperatorKubeControllerManager}
	w.run(controller.Options{Settings: settings, CachedReads: true}, "latency.reconcile")
	has := func(reason string) func() bool {
		return func() bool {
			return at(w.get(operator, "", "cluster"), "status.conditions.WorkerLatencyProfileComplete.reason") == reason
		}
	}
	w.await("the default profile", has("ProfileUpdated"))
	w.patch(w.get(nodeConfig, "", "cluster"), `{"spec": {"workerLatencyProfile": "MediumUpdateAverageReaction"}}`)
	w.await("the rollout to begin", has("ProfileUpdateTriggered"))
	w.setStatus(w.get(operator, "", "cluster"), `{"nodeStatuses": [{"nodeName": "a", "currentRevision": 7}]}`)
	w.await("the rollout to end", has("ProfileUpdated"))
}

// seedUpgrade schedules one upgrade, whose job is due a minute before it.
func (w *world) seedUpgrade(start time.Time) {
	w.seed("upgrade.yaml", "MINUTE HOUR", fmt.Sprint(start.Minute(), start.Hour()))
}

func upgradeSucceeds(w *world) {
	const namespace = "cluster-upgrades"
	start := w.clock.Now().Add(2 * time.Minute)
	w.seedUpgrade(start)
	settings := reckon.UpgradeSettings{WatchNamespace: namespace}
	w.run(controller.Options{Settings: settings}, "upgrade.reconcileConfig", "upgrade.reconcileJob")
	config := func() *object { return w.get(sibling(upgradeJob, "UpgradeConfig"), namespace, "production") }
	version := func() *object { return w.get(clusterVersion, "", "version") }
	w.await("the schedule", func() bool { return at(config(), "status.nextPossibleSchedules") != nil })
	w.skipTo(start.Add(-time.Minute - time.Second))
	w.await("the job", func() bool { return at(config(), "status.lastScheduledUpgrade") != nil })
	job := func() *object { return &w.list(upgradeJob, namespace)[0] }
	w.skipTo(start.Add(-3 * time.Second))

	w.await("the hook", func() bool { return len(w.list(batchJob, namespace)) > 0 })
	started, _ := at(job(), "status.conditions.Started.lastTransitionTime").(string)
	w.equal("the job started in its window", started >= start.Format(time.RFC3339), true)
	w.equal("the update while the hook runs", at(version(), "spec.desiredUpdate"), nil)
	w.setStatus(&w.list(batchJob, namespace)[0], fmt.Sprintf(`{"startTime": %q, "completionTime": %[1]q, "succeeded": 1,
		"conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}`, started))

	w.await("the update", func() bool { return at(version(), "spec.desiredUpdate.version") == "4.18.12" })
	w.setStatus(version(), `{"history": [{"state": "Completed", "version": "4.18.12", "image": "example.com/release:4.18.12"}]}`)
	w.await("success, and the lock to go", func() bool {
		return at(job(), "status.conditions.Succeeded.status") == "True" && len(version().GetAnnotations()) == 0
	})
}

// A node's pods are listed by field, which the cache cannot do.
func drainIsForced(w *world) {
	w.seed("drain.yaml")
	settings := reckon.UpgradeSettings{NodeDrainReconcileInterval: ptr.To(10 * time.Second)}
	w.run(controller.Options{Settings: settings, CachedReads: true}, "upgrade.reconcileForceDrain")
	w.await("the pod to be forced", func() bool {
		return at(w.get(pod, "archive", "stuck"), "metadata.deletionGracePeriodSeconds") == int64(1)
	})
	elsewhere := w.get(pod, "archive", "elsewhere")
	w.equal("the other node's pod is untouched", elsewhere.GetUID() != "" && elsewhere.GetDeletionTimestamp() == nil, true)
}

func autoscalerAppears(w *world) {
	w.seed("hpa.yaml")
	// A run that crashed between its two writes is made good by the periodic timer.
	settings := hpaSettings()
	settings.PeriodicInterval = ptr.To(3 * time.Minute)
	w.run(controller.Options{Settings: settings, Metrics: &meter{}},
		"hpa.reconcileRegistration", "hpa.reconcileWorkload", "hpa.reconcilePolicy",
		"hpa.reconcileRecommendation", "hpa.reconcileEnforcement", "hpa.checkBreach")
	w.await("enforcement", func() bool {
		return at(w.get(recommendation, "media", "thumbnails"), "status.conditions.HPAEnforced.status") == "True"
	})
	made := w.get(autoscaler, "media", "thumbnails")
	w.equal("minimum", at(made, "spec.minReplicas"), int64(4))
	w.equal("maximum", at(made, "spec.maxReplicas"), int64(20))
	w.equal("target", at(made, "spec.metrics.0.resource.target.averageUtilization"), int64(30))
}
