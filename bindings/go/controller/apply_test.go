package controller_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
	"reckon/controller"
)

const podManifest = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "default", "name": "subject"},
	"spec": {"nodeName": "a", "containers": [{"name": "main", "image": "example.com/main"}]}}`

// apply carries out a plan in JSON, in which TARGET stands for the fields that name the pod.
func (w *world) apply(applier controller.Applier, text string, values ...any) (reconcile.Result, error) {
	w.Helper()
	text = strings.ReplaceAll(fmt.Sprintf(text, values...), "TARGET", `"apiVersion": "v1", "kind": "Pod", "namespace": "default", "name": "subject"`)
	var plan reckon.Plan
	w.must(json.Unmarshal([]byte(text), &plan))
	applier.Client = w.writes.client(admin, "")
	return applier.Apply(w.Context(), reckon.Target{}, plan)
}

func (w *world) subject() *object { return w.get(pod, "default", "subject") }

func TestTheVersionIsCarriedOverAPlansWrites(t *testing.T) {
	w := newWorld(t)
	w.create(podManifest)
	result, err := w.apply(controller.Applier{}, `{"requeueAfter": "90s", "actions": [
		{"verb": "patch", "target": {TARGET, "resourceVersion": %[1]q}, "patch": {"metadata": {"labels": {"step": "one"}}}},
		{"verb": "patch", "target": {TARGET, "resourceVersion": %[1]q}, "patch": {"status": {"reason": "Two"}}, "subresource": "status"},
		{"verb": "delete", "target": {TARGET, "resourceVersion": %[1]q}, "gracePeriodSeconds": 77, "propagationPolicy": "Foreground"}]}`,
		w.subject().GetResourceVersion())
	w.must(err)
	w.equal("requeue", result.RequeueAfter, 90*time.Second)
	w.equal("label", at(w.subject(), "metadata.labels.step"), "one")
	w.equal("status", at(w.subject(), "status.reason"), "Two")
	w.equal("grace period", at(w.subject(), "metadata.deletionGracePeriodSeconds"), int64(77))
	w.equal("finalizer", at(w.subject(), "metadata.finalizers.0"), "foregroundDeletion")
}

func TestAConflictStopsThePlanAndAsksForAnotherPass(t *testing.T) {
	for name, action := range map[string]string{
		"patch":          `"verb": "patch", "target": {TARGET, "resourceVersion": "1"}, "patch": {"metadata": {"labels": {"a": "b"}}}`,
		"status":         `"verb": "patch", "target": {TARGET, "resourceVersion": "1"}, "patch": {"status": {"reason": "A"}}, "subresource": "status"`,
		"delete":         `"verb": "delete", "target": {TARGET, "resourceVersion": "1"}`,
		"a pod's double": `"verb": "delete", "target": {TARGET, "uid": "of-an-earlier-pod"}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.create(podManifest)
			result, err := w.apply(controller.Applier{}, `{"failure": {"reason": "Stale", "message": "no longer true"},
				"actions": [{%s}, {"verb": "delete", "target": {TARGET}}]}`, action)
			w.must(err)
			w.equal("retried", result.RequeueAfter > 0, true)
			w.equal("writes", w.writes.count, 0)
		})
	}
}

func TestAFailureComesAfterTheActions(t *testing.T) {
	w := newWorld(t)
	_, err := w.apply(controller.Applier{}, `{"failure": {"reason": "Stuck", "message": "for a reason"},
		"actions": [{"verb": "delete", "target": {TARGET}}, {"verb": "create", "object": %s}]}`, podManifest)
	var failure *controller.FailureError
	w.equal("is a failure", errors.As(err, &failure), true)
	w.fails(err, "Stuck: for a reason")
	w.equal("created", w.subject().GetName(), "subject")
}

func TestAnActionThatCannotBeCarriedOutIsAnError(t *testing.T) {
	w := newWorld(t)
	w.create(podManifest)
	for action, want := range map[string]string{
		`"verb": "create", "object": ` + podManifest:              "create Pod default/subject: ",
		`"verb": "replace", "target": {TARGET}`:                   "unknown verb",
		`"verb": "delete"`:                                        "lacks its object",
		`"verb": "patch", "target": {TARGET}`:                     "the patch is not an object",
		`"verb": "delete", "target": {TARGET}, "cluster": "user"`: "Clusters is not set",
	} {
		_, err := w.apply(controller.Applier{}, `{"actions": [{%s}]}`, action)
		w.fails(err, want)
	}
	w.equal("writes", w.writes.count, 0)
}

func TestADelayOfZeroStillRequeues(t *testing.T) {
	w := newWorld(t)
	result, err := w.apply(controller.Applier{}, `{"actions": [], "requeueAfter": "0s"}`)
	w.must(err)
	w.equal("requeued", result.RequeueAfter > 0, true)
}

func TestAnEventKeepsTheUIDOfAnObjectThatIsGoneOrReplaced(t *testing.T) {
	for name, isReplaced := range map[string]bool{"gone": false, "replaced": true} {
		t.Run(name, func(t *testing.T) {
			w, recorder := newWorld(t), &lastEvent{}
			if isReplaced {
				w.create(podManifest)
			}
			_, err := w.apply(controller.Applier{Recorder: recorder},
				`{"actions": [], "events": [{"type": "Normal", "reason": "Seen", "target": {TARGET, "uid": "earlier"}}]}`)
			w.must(err)
			w.equal("regarding", recorder.regarding, corev1.ObjectReference{
				APIVersion: "v1", Kind: "Pod", Namespace: "default", Name: "subject", UID: "earlier",
			})
		})
	}
}

type lastEvent struct{ regarding corev1.ObjectReference }

func (e *lastEvent) Eventf(regarding, _ runtime.Object, _, _, _, _ string, _ ...any) {
	e.regarding = *regarding.(*corev1.ObjectReference)
}

func TestEventsReachTheirObjectAndAreCutToSize(t *testing.T) {
	w := newWorld(t)
	w.create(podManifest)
	var applier controller.Applier
	w.start(func(mgr manager.Manager) error {
		applier.Recorder = mgr.GetEventRecorder("test")
		return nil
	})
	uid := string(w.subject().GetUID())
	w.await("the event", func() bool {
		// Until the manager has started, a recorder may drop events.
		_, err := w.apply(applier, `{"actions": [], "events": [{"type": "Warning", "reason": "Full", "message": %q, "target": {TARGET}}]}`,
			"100% "+strings.Repeat("é", 1000))
		w.must(err)
		for _, event := range w.list(kindOf("events.k8s.io/v1", "Event"), "default") {
			if at(&event, "regarding.uid") == uid {
				w.equal("type", at(&event, "type"), "Warning")
				w.equal("note", at(&event, "note"), "100% "+strings.Repeat("é", 509))
				return true
			}
		}
		return false
	})
}
