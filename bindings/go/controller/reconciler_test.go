package controller_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
	"reckon/controller"
)

func hpaSettings() reckon.HPASettings {
	return reckon.HPASettings{
		FinishRegistration:          true,
		RegistrarIncludedNamespaces: []string{"media"},
		Window:                      ptr.To(8 * time.Minute),
	}
}

// meter has usage for which 4 to 20 replicas at 49% are recommended.
type meter struct{ isBreached atomic.Bool }

func (*meter) Usage(_ context.Context, pass *controller.Pass) (controller.Usage, error) {
	values := []float64{2.1, 2.4, 3.3, 4.6, 6.1, 6.4, 5.2, 3.1}
	cores := reckon.Series{Start: pass.Now.Add(-7 * time.Minute), Step: time.Minute, Values: values}
	return controller.Usage{Cores: cores, Lag: time.Minute}, nil
}

func (m *meter) Breaches(_ context.Context, pass *controller.Pass) (*reckon.Series, error) {
	if !m.isBreached.Load() {
		return nil, nil
	}
	return &reckon.Series{Start: pass.Now, Step: time.Minute, Values: []float64{0.9}}, nil
}

func TestAnObjectThatIsRepairedGetsItsTimers(t *testing.T) {
	w, settings := newWorld(t), hpaSettings()
	settings.PeriodicInterval = ptr.To(20 * time.Second)
	w.create(`{apiVersion: ottoscaler.io/v1alpha1, kind: PolicyRecommendation, metadata: {namespace: media, name: mended},
		spec: {generatedAt: yesterday}}`)
	w.run(controller.Options{Settings: settings, Metrics: &meter{}}, "hpa.checkBreach")
	w.await("both timers to be refused", func() bool { return strings.Count(w.logs.String(), "Cannot tell what a change wakes") >= 2 })
	w.patch(w.get(recommendation, "media", "mended"), `{"spec": {"generatedAt": null}}`)
	w.await("the periodic timer", func() bool {
		return at(w.get(recommendation, "media", "mended"), "spec.queuedForExecution") == true
	})
}

func TestBothTimersFireAfterTheirIntervalAndAgain(t *testing.T) {
	w, metrics, settings := newWorld(t), &meter{}, hpaSettings()
	settings.BreachInterval, settings.PeriodicInterval = ptr.To(5*time.Second), ptr.To(20*time.Second)
	w.create(`{apiVersion: ottoscaler.io/v1alpha1, kind: PolicyRecommendation, metadata: {namespace: media, name: timed}}`)
	record := func(path string) any { return at(w.get(recommendation, "media", "timed"), path) }
	last := w.clock.Now()
	w.run(controller.Options{Settings: settings, Metrics: metrics}, "hpa.checkBreach")

	for range 2 {
		var queued time.Time
		w.await("the periodic timer", func() bool {
			queued, _ = time.Parse(time.RFC3339, fmt.Sprint(record("spec.queuedForExecutionAt")))
			return queued.After(last)
		})
		w.equal("an interval has passed", queued.Sub(last) >= 20*time.Second, true)
		last = queued
	}
	metrics.isBreached.Store(true)
	w.await("the breach", func() bool { return record("status.conditions.HasBreached.status") == "True" })
	metrics.isBreached.Store(false)
	w.await("its end", func() bool { return record("status.conditions.HasBreached.status") == "False" })
}

func TestAKindIsWatchedOnceItsCRDIsInstalled(t *testing.T) {
	w, settings := newWorld(t), hpaSettings()
	settings.ArgoRollouts = true
	w.seed("hpa.yaml")
	var passes sync.Map
	note := func(_ context.Context, pass *controller.Pass) (bool, error) {
		passes.Store(pass.Target.Name, true)
		return false, nil
	}
	w.run(controller.Options{Settings: settings, Hook: controller.HookFunc(note)}, "hpa.reconcileRegistration")
	hadAPass := func(name string) func() bool {
		return func() bool { _, ok := passes.Load(name); return ok }
	}
	w.await("the Deployment, without the CRD of Rollouts", hadAPass("thumbnails"))

	w.must(install(minimalCRD(kindOf("argoproj.io/v1alpha1", "Rollout"), apiextensionsv1.NamespaceScoped)))
	w.create(`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {namespace: media, name: canary}}`)
	w.await("the Rollout", hadAPass("canary"))
}

func TestAKindInAnotherVersionIsNotTakenForAbsent(t *testing.T) {
	w := newWorld(t)
	w.must(install(minimalCRD(kindOf("keda.sh/v2", "ScaledObject"), apiextensionsv1.NamespaceScoped)))
	w.create(`{apiVersion: ottoscaler.io/v1alpha1, kind: PolicyRecommendation, metadata: {namespace: media, name: queue},
		spec: {workload: {apiVersion: apps/v1, kind: Deployment, name: queue}}}`)
	options := controller.Options{Settings: []byte(`{"autoscaler": "keda"}`)}
	w.fails(w.reconcile("hpa.reconcileEnforcement", options, "media", "queue"), "is served as v2, not as v1alpha1")
}

func TestSecretsGoInWithoutTheirData(t *testing.T) {
	w := newWorld(t)
	w.seed("worker.yaml")
	w.create(`{apiVersion: v1, kind: Secret, stringData: {key: hidden}, metadata: {
		namespace: shoot--shop--prod, name: cloudprovider, labels: {gardener.cloud/purpose: machineclass},
		annotations: {kubectl.kubernetes.io/last-applied-configuration: hidden}}}`)
	// The deletion has the Secret read by name as well as by label.
	prod := w.get(worker, "shoot--shop--prod", "prod")
	w.patch(prod, `{"metadata": {"finalizers": ["extensions.gardener.cloud/worker"]}}`)
	w.must(admin.Delete(t.Context(), prod))

	var secrets []*object
	hook := func(_ context.Context, pass *controller.Pass) (bool, error) {
		for _, read := range pass.Objects {
			if read.GroupVersionKind() == kindOf("v1", "Secret") {
				secrets = append(secrets, read)
			}
		}
		return false, errors.New("seen enough")
	}
	options := controller.Options{Hook: controller.HookFunc(hook)}
	w.fails(w.reconcile("worker.reconcile", options, "shoot--shop--prod", "prod"), "before the pass: seen enough")
	if len(secrets) != 1 || secrets[0].Object["data"] != nil || strings.Contains(fmt.Sprint(secrets[0]), "hidden") {
		t.Errorf("want one Secret without its data, got %v", secrets)
	}
}

func TestAnotherClusterNeedsAClient(t *testing.T) {
	w := newWorld(t)
	w.seed("bootstrap.yaml")
	w.fails(w.reconcile("bootstrap.reconcile", controller.Options{}, "", "storefront"), `the cluster "user" is needed`)
}

func TestAChangeOutlivesAReadThatFails(t *testing.T) {
	w := newWorld(t)
	w.seed("worker.yaml")
	w.actAs(controller.Options{}, "worker.reconcile")
	w.start(func(mgr manager.Manager) error {
		reconciler, err := controller.NewReconciler(flakyManager{mgr, new(atomic.Int32)}, "worker.reconcile", controller.Options{})
		if err != nil {
			return err
		}
		return builder.ControllerManagedBy(mgr).Named("by_hand").WatchesRawSource(reconciler.Watches()).Complete(reconciler)
	})
	w.await("the deployments", func() bool { return len(w.list(machines, "shoot--shop--prod")) == 2 })
}

const flakyReads = 3

// flakyManager fails its first reads from the API server.
type flakyManager struct {
	manager.Manager
	reads *atomic.Int32
}

func (m flakyManager) GetAPIReader() client.Reader {
	if m.reads.Add(1) <= flakyReads {
		return brokenReader{}
	}
	return m.Manager.GetAPIReader()
}

type brokenReader struct{}

func (brokenReader) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return errors.New("the connection broke")
}

func (brokenReader) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errors.New("the connection broke")
}

func TestMistakesInTheSetUpAreReportedAtOnce(t *testing.T) {
	w := newWorld(t)
	mgr, wrongArea := w.newManager(), controller.Options{Settings: reckon.HPASettings{DryRun: true}}
	w.fails(controller.Add(mgr, "worker.reconcil", controller.Options{}), "must be a reconciler")
	w.fails(controller.Add(mgr, "worker.reconcile", wrongArea), "dryRun")
	w.fails(controller.Add(mgr, "hpa.checkBreach", controller.Options{}), "needs Options.Metrics")
	_, err := controller.NewReconciler(mgr, "hpa.checkBreach", controller.Options{})
	w.fails(err, "use Add")
	_, err = controller.NewCollector(mgr, wrongArea)
	w.fails(err, "dryRun")
	_, err = controller.NewValidator(mgr, controller.Options{Settings: []byte(`{"rules": {"worker.misspelt": "off"}}`)})
	w.fails(err, "worker.misspelt")
}

// reconcile runs one pass, without a controller.
func (w *world) reconcile(op string, options controller.Options, namespace, name string) error {
	w.Helper()
	w.actAs(options, op)
	reconciler, err := controller.NewReconciler(w.newManager(), op, options)
	w.must(err)
	_, err = reconciler.Reconcile(w.Context(), reconcile.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}})
	return err
}

func (w *world) fails(err error, with string) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), with) {
		w.Errorf("got %v, want an error with %q", err, with)
	}
}
