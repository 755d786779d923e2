package controller_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"reckon"
	"reckon/controller"
)

type object = unstructured.Unstructured

// A world is one test's share of the API server, with a manager on a test clock. It leaves nothing behind.
type world struct {
	testing.TB
	clock  *clocktesting.FakeClock
	writes *writes
	setUp  func(manager.Manager) error
	stop   func()
	logs   lockedBuffer
	seeded []*object
	// hasEnded is set once the test may no longer be failed.
	hasEnded atomic.Bool
	// rights are all that its managers may do; see actAs.
	rights *reckon.RBAC
	// beforeRun, if set, hears of the controllers that a story is about to start.
	beforeRun func(options controller.Options, ops []string)
}

func newWorld(t testing.TB) *world {
	// The API server stamps objects with the real time, so the test clock must not be behind it.
	clock := clocktesting.NewFakeClock(time.Now().UTC().Truncate(time.Minute).Add(time.Minute))
	w := &world{TB: t, clock: clock, writes: newWrites(), stop: func() {}}
	t.Cleanup(func() {
		w.stop()
		w.hasEnded.Store(true)
		if t.Failed() {
			t.Log(w.logs.String())
		}
		for _, made := range append(w.seeded, w.writes.created...) {
			release := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))
			w.must(client.IgnoreNotFound(admin.Patch(context.Background(), made, release)))
			w.must(client.IgnoreNotFound(admin.Delete(context.Background(), made,
				client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground))))
		}
	})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// start runs a manager, and after a crash another, with the controllers that setUp adds.
func (w *world) start(setUp func(manager.Manager) error) {
	w.Helper()
	w.setUp = setUp
	mgr := w.newManager()
	w.must(setUp(mgr))
	w.stop = w.launch(mgr)
}

func (w *world) launch(mgr manager.Manager) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(ctx) }()
	return sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil && !errors.Is(err, context.Canceled) {
			w.Error(err)
		}
	})
}

func (w *world) newManager() manager.Manager {
	w.Helper()
	hooks := server.WebhookInstallOptions
	mgr, err := manager.New(w.config(""), manager.Options{
		Logger:     funcr.New(func(_, line string) { io.WriteString(&w.logs, line+"\n") }, funcr.Options{Verbosity: 1}),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: ptr.To(true)},
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: hooks.LocalServingHost, Port: hooks.LocalServingPort, CertDir: hooks.LocalServingCertDir,
		}),
		NewClient: func(*rest.Config, client.Options) (client.Client, error) { return w.client(""), nil },
	})
	w.must(err)
	return mgr
}

// await lets the test clock run, a second at a time, until the condition holds.
func (w *world) await(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
		if w.writes.hasCrashed() {
			w.stop()
			w.writes.revive()
			w.start(w.setUp)
		}
		w.clock.Step(time.Second)
	}
}

func (w *world) skipTo(later time.Time) { w.clock.Step(max(later.Sub(w.clock.Now()), 0)) }

// seed creates the objects of a file under testdata, after replacing pairs of old and new text.
func (w *world) seed(file string, replacements ...string) {
	w.Helper()
	text, err := os.ReadFile("testdata/" + file)
	w.must(err)
	w.create(strings.NewReplacer(replacements...).Replace(string(text)))
}

// create makes objects with their status and their namespace.
func (w *world) create(documents ...string) {
	w.Helper()
	manifests := strings.Join(documents, "\n---\n")
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		made := &object{}
		if err := decoder.Decode(made); err == io.EOF {
			return
		} else {
			w.must(err)
		}
		w.ensureNamespace(made.GetNamespace())
		status := made.DeepCopy()
		w.must(admin.Create(w.Context(), made))
		w.seeded = append(w.seeded, made)
		if status.Object["status"] != nil {
			w.must(admin.Status().Patch(w.Context(), status, client.Merge))
		}
	}
}

func (w *world) ensureNamespace(name string) {
	w.Helper()
	if name != "" {
		w.must(client.IgnoreAlreadyExists(admin.Create(w.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})))
	}
}

func (w *world) list(kind schema.GroupVersionKind, namespace string) []object {
	w.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	w.must(admin.List(w.Context(), list, client.InNamespace(namespace)))
	return list.Items
}

// get returns an object without content if there is none.
func (w *world) get(kind schema.GroupVersionKind, namespace, name string) *object {
	w.Helper()
	found := &object{}
	found.SetGroupVersionKind(kind)
	w.must(client.IgnoreNotFound(admin.Get(w.Context(), client.ObjectKey{Namespace: namespace, Name: name}, found)))
	return found
}

// patch applies a merge patch, or a JSON patch if it is a list.
func (w *world) patch(target *object, patch string) {
	w.Helper()
	kind := types.MergePatchType
	if strings.HasPrefix(patch, "[") {
		kind = types.JSONPatchType
	}
	w.must(admin.Patch(w.Context(), target, client.RawPatch(kind, []byte(patch))))
}

func (w *world) setStatus(target *object, status string) {
	w.Helper()
	w.must(admin.Status().Patch(w.Context(), target, client.RawPatch(types.MergePatchType, []byte(`{"status": `+status+`}`))))
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v (%[2]T), want %v (%[3]T)", what, got, want)
	}
}

// at follows a path such as "status.conditions.Ready.status", in which a list takes an index or an element's type.
func at(from *object, path string) any {
	var value any = from.Object
	for step := range strings.SplitSeq(path, ".") {
		members, _ := value.(map[string]any)
		elements, _ := value.([]any)
		value = members[step]
		for i, element := range elements {
			if typed, _ := element.(map[string]any); step == strconv.Itoa(i) || typed["type"] == step {
				value = element
			}
		}
	}
	return value
}

type lockedBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (b *lockedBuffer) Write(text []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(text)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}
