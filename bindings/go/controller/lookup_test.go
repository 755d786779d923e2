package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon/controller"
)

// hpaOn is an autoscaler for a target such as "apps/v1 Deployment web".
func hpaOn(namespace, name, target string) string {
	parts := strings.Fields(target)
	return fmt.Sprintf(`{"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
		"metadata": {"namespace": %q, "name": %q},
		"spec": {"maxReplicas": 5, "scaleTargetRef": {"apiVersion": %q, "kind": %q, "name": %q},
			"metrics": [{"type": "Resource",
				"resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}}}]}}`,
		namespace, name, parts[0], parts[1], parts[2])
}

// workload is a Deployment or a StatefulSet whose pods have the label app.
func workload(kind, namespace, name, app string) string {
	return fmt.Sprintf(`{"apiVersion": "apps/v1", "kind": %q, "metadata": {"namespace": %q, "name": %q},
		"spec": {"selector": {"matchLabels": {"app": %q}}, "template": {"metadata": {"labels": {"app": %[4]q}},
			"spec": {"containers": [{"name": "main", "image": "example.com/main", "resources": {"requests": {"cpu": "1"}}}]}}}}`,
		kind, namespace, name, app)
}

func creationOf(manifest string) admissionv1.AdmissionRequest {
	var made object
	if err := made.UnmarshalJSON([]byte(manifest)); err != nil {
		panic(err)
	}
	return admissionv1.AdmissionRequest{
		UID: "review-1", Operation: admissionv1.Create, Kind: metav1.GroupVersionKind(made.GroupVersionKind()),
		Namespace: made.GetNamespace(), Name: made.GetName(), Object: runtime.RawExtension{Raw: []byte(manifest)},
	}
}

// A reviewer is a validator with the rights of the core's rules, whose requests can be counted and held up.
type reviewer struct {
	*world
	handler  admission.Handler
	requests atomic.Int32
	// stalled is a part of the paths that get no answer.
	stalled atomic.Pointer[string]
}

func (w *world) reviewer(options controller.Options, config *rest.Config) *reviewer {
	w.Helper()
	r := &reviewer{world: w}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			r.requests.Add(1)
			if part := r.stalled.Load(); part != nil && strings.Contains(request.URL.Path, *part) {
				<-request.Context().Done()
				return nil, request.Context().Err()
			}
			return next.RoundTrip(request)
		})
	})
	home, err := cluster.New(config)
	w.must(err)
	go home.Start(w.Context())
	options.Clock = w.clock
	r.handler, err = controller.NewValidator(home, options)
	w.must(err)
	return r
}

func (w *world) reviewersAccount(options controller.Options) *rest.Config {
	w.actAs(options, "admission.respond")
	return w.accountWith(*w.rights, "")
}

// answer gives the code, and the rules behind the denials and the warnings.
func (r *reviewer) answer(manifest string) string {
	response := r.handler.Handle(r.Context(), admission.Request{AdmissionRequest: creationOf(manifest)})
	text := fmt.Sprint(response.Result.Code)
	for _, line := range append(strings.Split(response.Result.Message, "\n"), response.Warnings...) {
		fmt.Fprintln(&r.logs, line)
		if rule, _, found := strings.Cut(line, " "); found {
			text += " " + rule
		}
	}
	return text
}

func withAndWithoutACache(t *testing.T, test func(*world, controller.Options)) {
	for name, isCached := range map[string]bool{"live": false, "cached": true} {
		t.Run(name, func(t *testing.T) { test(newWorld(t), controller.Options{CachedReads: isCached}) })
	}
}

func TestATargetInAVersionThatIsNotServedIsStillFound(t *testing.T) {
	withAndWithoutACache(t, func(w *world, options controller.Options) {
		w.create(workload("Deployment", "old", "web", "web"), workload("Deployment", "old", "twin", "web"),
			workload("Deployment", "old", "api", "api"), hpaOn("old", "web", "apps/v1beta2 Deployment web"),
			hpaOn("old", "ghost", "example.com/v1 Absent ghost"))
		r := w.reviewer(options, w.reviewersAccount(options))
		w.equal("another workload", r.answer(hpaOn("old", "api", "apps/v1 Deployment api")), "200")
		w.equal("the same pods", r.answer(hpaOn("old", "twin", "apps/v1 Deployment twin")), "403 [hpa.pods-shared]")
	})
}

func TestAKindThatMayNotBeListedCostsOnlyItsRule(t *testing.T) {
	withAndWithoutACache(t, func(w *world, options controller.Options) {
		w.create(workload("Deployment", "mixed", "web", "web"), workload("Deployment", "mixed", "api", "api"),
			hpaOn("mixed", "web", "apps/v1 Deployment web"), hpaOn("mixed", "set", "apps/v1 ReplicaSet set"))
		r, before := w.reviewer(options, w.reviewersAccount(options)), w.counted("reckon_lookup_failures_total", "kind=other")
		w.equal("a sound one", r.answer(hpaOn("mixed", "api", "apps/v1 Deployment api")), "200 [object.lookup-failed]")
		w.equal("the cause is given", strings.Contains(w.logs.String(), "replicasets.apps is forbidden"), true)
		w.equal("counted", w.counted("reckon_lookup_failures_total", "kind=other"), before+1)
		w.equal("a second one", r.answer(hpaOn("mixed", "again", "apps/v1 Deployment web")),
			"403 [hpa.second-autoscaler] [object.lookup-failed]")

		options.Settings = []byte(`{"rules": {"object.lookup-failed": "deny"}}`)
		strict := w.reviewer(options, w.reviewersAccount(options))
		w.equal("failing closed", strict.answer(hpaOn("mixed", "api", "apps/v1 Deployment api")), "403 [object.lookup-failed]")
	})
}

func TestACachedKindFollowsItsRightAndNeverBlocks(t *testing.T) {
	w, account := newWorld(t), client.ObjectKey{Namespace: "accounts", Name: "changing"}
	w.create(hpaOn("rights", "web", "apps/v1 Deployment web"))
	options := controller.Options{CachedReads: true}
	r, second := w.reviewer(options, w.logIn(account)), hpaOn("rights", "again", "apps/v1 Deployment web")
	isBlind := func() bool { return strings.HasPrefix(r.answer(second), "200 [object.lookup-failed]") }
	w.equal("blind without any right", isBlind(), true)
	w.equal("refused, not timed out", strings.Contains(w.logs.String(), "did not answer"), false)

	w.actAs(options, "admission.respond")
	roles := controller.Roles(*w.rights, "", account)
	for _, made := range roles {
		w.must(admin.Create(t.Context(), made))
	}
	w.await("the right to count", func() bool { return r.answer(second) == "403 [hpa.second-autoscaler]" })
	w.await("a review without a request", func() bool {
		before := r.requests.Load()
		return r.answer(second) == "403 [hpa.second-autoscaler]" && r.requests.Load() == before
	})

	for _, made := range roles {
		w.must(admin.Delete(t.Context(), made))
	}
	w.await("its loss to be reported", isBlind)
}

func TestALookUpThatGetsNoAnswerIsGivenUp(t *testing.T) {
	withAndWithoutACache(t, func(w *world, options controller.Options) {
		w.create(workload("Deployment", "slow", "web", "web"), hpaOn("slow", "web", "apps/v1 Deployment web"),
			hpaOn("slow", "db", "apps/v1 StatefulSet db"))
		r := w.reviewer(options, w.reviewersAccount(options))
		r.stalled.Store(new("/statefulsets"))
		w.equal("the answer", r.answer(hpaOn("slow", "again", "apps/v1 Deployment web")),
			"403 [hpa.second-autoscaler] [object.lookup-failed]")
		w.equal("the cause is given", strings.Contains(w.logs.String(), "did not answer within 2s"), true)
	})
}

func TestKindsThatDoNotExistCostNoRequest(t *testing.T) {
	w := newWorld(t)
	options := controller.Options{Settings: []byte(`{"rules": {"hpa.second-autoscaler": "off", "hpa.pods-shared": "off"}}`)}
	r := w.reviewer(options, w.reviewersAccount(options))
	w.equal("the first", r.answer(hpaOn("made-up", "a", "example.com/v1 First a")), "200")
	before := r.requests.Load()
	for i := range 20 {
		w.equal("a further one", r.answer(hpaOn("made-up", "a", fmt.Sprintf("g%d.example.com/v1 Further a", i))), "200")
	}
	w.equal("requests", r.requests.Load(), before)
}
