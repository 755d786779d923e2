package controller_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
	"reckon/controller"
)

const (
	shadowWrites      = "reckon_shadow_writes_total"
	shadowDifferences = "reckon_shadow_differences_total"
)

// counted sums the series of a counter that have all these labels, each given as name=value or the start of that.
func (w *world) counted(name string, labels ...string) (sum int) {
	w.Helper()
	families, err := metrics.Registry.Gather()
	w.must(err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			own, matches := "", family.GetName() == name
			for _, label := range series.GetLabel() {
				own += " " + label.GetName() + "=" + label.GetValue()
			}
			for _, label := range labels {
				matches = matches && strings.Contains(own, " "+label)
			}
			if matches {
				sum += int(series.GetCounter().GetValue())
			}
		}
	}
	return sum
}

// unique is a controller name that no earlier test, or earlier run of this one, has left counts under.
func (w *world) unique() string { return w.Name() + time.Now().Format("150405.000000") }

func TestAShadowAloneWritesNothingAndFindsADifference(t *testing.T) {
	w := newWorld(t)
	w.seed("worker.yaml")
	name, before := w.unique(), w.get(worker, "shoot--shop--prod", "prod").GetResourceVersion()
	w.run(controller.Options{Shadow: true, Name: name, Hook: classWriter{admin}}, "worker.reconcile")
	count := func(counter string) int {
		return w.counted(counter, "controller="+name, "verb=create", "kind=MachineDeployment", "reason=")
	}
	w.poll("the first pass", func() bool { return count(shadowWrites) == 2 })
	w.equal("differences before the grace is over", count(shadowDifferences), 0)
	w.await("the differences", func() bool { return count(shadowDifferences) == 2 })

	passes := func() int { return w.counted("controller_runtime_reconcile_total", "controller="+name) }
	later := passes() + 2
	w.await("further passes", func() bool { return passes() >= later })
	w.equal("each write is counted once", [2]int{count(shadowWrites), count(shadowDifferences)}, [2]int{2, 2})
	w.equal("writes", w.writes.count, 0)
	w.equal("classes", len(w.list(machineClass, "shoot--shop--prod")), 0)
	w.equal("the Worker's version", w.get(worker, "shoot--shop--prod", "prod").GetResourceVersion(), before)
	for _, logged := range []string{"Would write", "Differs from the other controller", "metadata.finalizers"} {
		w.equal(logged+" is logged", strings.Contains(w.logs.String(), logged), true)
	}
}

func TestAShadowBesideAControllerThatAgreesFindsNoDifference(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system) {
		// The stories skip through time, which must not use up the grace.
		const grace = time.Hour
		w, beside := newWorld(t), newWorld(t)
		name := w.unique()
		sum := func(counter string) int { return w.counted(counter, "controller="+name) }
		w.beforeRun = func(options controller.Options, ops []string) {
			options.Shadow, options.ShadowGrace = true, grace
			options.Clusters = controller.ClustersFunc(beside.clusters)
			beside.actAs(options, ops...)
			mgr := beside.newManager()
			for _, op := range ops {
				options.Name = name + op
				w.must(controller.Add(mgr, op, options))
			}
			beside.stop = beside.launch(mgr)
			w.await("the shadow to be ahead", func() bool { return sum(shadowWrites) > 0 })
		}
		s.story(w)

		// No kubelet ends a forced pod, so either controller would go on deleting it.
		for _, left := range w.list(pod, "archive") {
			if s.name == "drain" && left.GetDeletionTimestamp() != nil {
				w.must(admin.Delete(t.Context(), &left, client.GracePeriodSeconds(0)))
			}
		}
		awaitQuiet := func() {
			for last := -1; last != sum("controller_runtime_reconcile_total"); time.Sleep(time.Second) {
				last = sum("controller_runtime_reconcile_total")
			}
		}
		awaitQuiet()
		// What the next hours call for would be a race between the two.
		w.stop()
		for range 2 {
			w.clock.Step(grace)
			awaitQuiet()
		}
		beside.stop()
		w.equal("differences", sum(shadowDifferences), 0)
		w.equal("the shadow's writes", beside.writes.count, 0)
	})
}

// shadowByHand returns a function that lets time pass, makes one pass of a shadow, and gives its RequeueAfter.
func (w *world) shadowByHand(
	op, name string, settings any, target client.ObjectKey,
) func(after time.Duration) time.Duration {
	options := controller.Options{Shadow: true, ShadowGrace: time.Minute, Name: name, Clock: w.clock, Settings: settings}
	w.actAs(options, op)
	shadow, err := controller.NewReconciler(w.newManager(), op, options)
	w.must(err)
	return func(after time.Duration) time.Duration {
		w.clock.Step(after)
		result, err := shadow.Reconcile(w.Context(), reconcile.Request{NamespacedName: target})
		w.must(err)
		return result.RequeueAfter
	}
}

func TestAWriteThatAnotherControllerMakesInTimeIsNoDifference(t *testing.T) {
	const op = "hpa.reconcileRegistration"
	w := newWorld(t)
	w.seed("hpa.yaml")
	name := w.unique()
	pass := w.shadowByHand(op, name, nil, client.ObjectKey{Namespace: "media", Name: "thumbnails"})
	w.equal("the first wait", pass(0), time.Minute)
	w.equal("what is left of it", pass(45*time.Second), 15*time.Second)
	w.must(w.reconcile(op, controller.Options{}, "media", "thumbnails"))
	w.equal("the wait once they agree", pass(15*time.Second), time.Duration(0))
	w.equal("writes", w.counted(shadowWrites, "controller="+name, "reason=WorkloadRegistered"), 1)
	w.equal("differences", w.counted(shadowDifferences, "controller="+name), 0)
}

func TestAnotherControllerThatKeepsWritingSomethingElseDiffers(t *testing.T) {
	w := newWorld(t)
	w.seed("latency.yaml")
	name, settings := w.unique(), reckon.LatencySettings{Operator: reckon.BuiltInOperatorKubeControllerManager}
	pass := w.shadowByHand("latency.reconcile", name, settings, client.ObjectKey{Name: "cluster"})
	pass(0)
	for round, want := range []int{0, 1, 1} {
		w.setStatus(w.get(operator, "", "cluster"), fmt.Sprintf(
			`{"conditions": [{"type": "WorkerLatencyProfileComplete", "status": "False", "reason": "Other%d"}]}`, round))
		pass(time.Minute)
		w.equal("differences", w.counted(shadowDifferences, "controller="+name, "subresource=status"), want)
	}
}
