package controller_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"path"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reckon"
	"reckon/controller"
)

// printed gives the objects of `reckon-webhook manifests`.
func (w *world) printed(flags ...string) (all []*object) {
	w.Helper()
	args := append([]string{"manifests", "-image", "example.com/reckon-webhook:1"}, flags...)
	status, text, complaint := w.webhookCommand(args...)
	if status != 0 {
		w.Fatal(complaint)
	}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		made := &object{}
		if err := decoder.Decode(made); err == io.EOF {
			return all
		} else {
			w.must(err)
		}
		all = append(all, made)
	}
}

// deploy applies the printed manifests, and plays the kubelet: it starts a replica with the Deployment's arguments,
// account and settings. No Service leads anywhere here, so the API server is given that replica's address instead.
func (w *world) deploy(pair keyPair, flags ...string) (replica, *registrationv1.ValidatingWebhookConfiguration) {
	w.Helper()
	w.must(client.IgnoreAlreadyExists(admin.Create(w.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: "reckon", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}})))
	hooks := &registrationv1.ValidatingWebhookConfiguration{}
	for _, made := range w.printed(append(flags, "-ca-bundle", w.file("ca.crt", pair.certificates))...) {
		w.seeded = append(w.seeded, made)
		if made.GetKind() == "ValidatingWebhookConfiguration" {
			w.must(runtime.DefaultUnstructuredConverter.FromUnstructured(made.Object, hooks))
			w.must(admin.Create(w.Context(), made, client.DryRunAll))
		} else {
			w.must(admin.Create(w.Context(), made))
		}
	}

	own := client.ObjectKey{Namespace: "reckon", Name: "reckon-webhook"}
	pods, settings := &appsv1.Deployment{}, &corev1.ConfigMap{}
	w.must(admin.Get(w.Context(), own, pods))
	w.must(admin.Get(w.Context(), own, settings))
	spec := pods.Spec.Template.Spec
	restricted := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: own.Namespace, Name: own.Name}, Spec: spec}
	w.must(admin.Create(w.Context(), restricted, client.DryRunAll))
	args := spec.Containers[0].Args
	args[2] = w.file("settings.json", []byte(settings.Data[path.Base(args[2])]))
	account := client.ObjectKey{Namespace: own.Namespace, Name: spec.ServiceAccountName}
	w.awaitRight(account, "", reckon.RBACRule{
		APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"watch"},
	})
	running := w.serve(w.logIn(account), pair, args...)

	to := &hooks.Webhooks[0].ClientConfig
	w.equal("the path", strings.HasSuffix(running.url, *to.Service.Path), true)
	to.Service, to.URL = nil, &running.url
	w.must(admin.Create(w.Context(), hooks))
	// Other tests follow, and the API server hears of a deletion a moment later.
	w.Cleanup(func() {
		w.must(admin.Delete(context.Background(), hooks))
		w.poll("the webhook to be gone", func() bool {
			_, err := w.try(badMaximum("default"))
			return err == nil
		})
	})
	return running, hooks
}

// try asks the API server to create an object, as a dry run.
func (w *world) try(manifest string) (warnings string, err error) {
	w.Helper()
	config, log, made := rest.CopyConfig(server.Config), &warningLog{}, &object{}
	config.WarningHandlerWithContext = log
	user, err := client.New(config, client.Options{Mapper: admin.RESTMapper()})
	w.must(err)
	w.must(made.UnmarshalJSON([]byte(manifest)))
	err = user.Create(context.Background(), made, client.DryRunAll)
	return log.String(), err
}

func badMaximum(namespace string) string {
	return strings.Replace(workload("Deployment", namespace, "many", "many"),
		`"name": "many"`, `"name": "many", "annotations": {"ottoscalr.io/max-pods": "lots"}`, 1)
}

func TestTheDeployedWebhookBehindTheAPIServer(t *testing.T) {
	w := newWorld(t)
	w.create(workload("Deployment", "shop", "web", "web"), hpaOn("shop", "web", "apps/v1beta2 Deployment web"))
	first, second := w.newKeyPair(), w.newKeyPair()
	settings := w.file("settings.yaml", []byte("rules:\n  hpa.opt-in-suspect: off\n"))
	running, hooks := w.deploy(first, "-failure-policy", "Fail", "-settings", settings)
	isDenied := func(manifest, by string) func() bool {
		return func() bool {
			_, err := w.try(manifest)
			return apierrors.IsForbidden(err) && strings.Contains(err.Error(), by)
		}
	}
	w.poll("a denial", isDenied(badMaximum("shop"), "[hpa.max-pods-invalid]"))
	_, err := w.try(badMaximum("reckon"))
	w.equal("the refusal in its own namespace", err, nil)

	warnings, err := w.try(`{"apiVersion": "managedupgrade.appuio.io/v1beta1", "kind": "NodeForceDrain",
		"metadata": {"namespace": "shop", "name": "all"},
		"spec": {"nodeSelector": {}, "nodeDrainGracePeriod": "1h", "podForceDeleteGracePeriod": "1h"}}`)
	w.must(err)
	w.equal("a warning", strings.HasPrefix(warnings, "[upgrade.drain-all-nodes]"), true)
	warnings, err = w.try(strings.Replace(badMaximum("shop"), "max-pods", "enable-hpa-enforcement", 1))
	w.must(err)
	w.equal("the warnings of a rule that is off", warnings, "")

	w.equal("a neighbour rule", isDenied(hpaOn("shop", "again", "apps/v1 Deployment web"), "[hpa.second-autoscaler]")(), true)
	w.create(hpaOn("shop", "api", "apps/v1 Deployment api"))
	w.poll("a new neighbour, to an older API version", isDenied(`{
		"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler",
		"metadata": {"namespace": "shop", "name": "again"},
		"spec": {"maxReplicas": 5, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "api"}}}`,
		"[hpa.second-autoscaler]"))

	hooks.Webhooks[0].ClientConfig.CABundle = second.certificates
	w.must(admin.Update(t.Context(), hooks))
	w.poll("the old certificate to be refused", func() bool {
		_, err := w.try(badMaximum("shop"))
		return err != nil && strings.Contains(err.Error(), "x509")
	})
	w.mount(running.certDir, second)
	w.poll("a denial with the new certificate", isDenied(badMaximum("shop"), "[hpa.max-pods-invalid]"))

	_, metrics := w.status(running, "/metrics")
	for _, series := range []string{
		`reckon_reviews_total{kind="Deployment.apps",outcome="denied"}`,
		`reckon_reviews_total{kind="Deployment.apps",outcome="allowed"}`,
		`reckon_reviews_total{kind="NodeForceDrain.managedupgrade.appuio.io",outcome="warned"}`,
		`controller_runtime_webhook_latency_seconds_count{webhook="/validate"}`,
	} {
		w.equal(series, strings.Contains(metrics, series), true)
	}
}

func TestTheManifestsForCertManagerFitTogether(t *testing.T) {
	w, byName := newWorld(t), map[string]*object{}
	for _, made := range w.printed("-cert-manager", "-namespace", "123") {
		byName[made.GetKind()+" "+made.GetName()] = made
	}
	serving, hooks := byName["Certificate reckon-webhook"], byName["ValidatingWebhookConfiguration reckon-webhook"]
	w.equal("the name", at(serving, "spec.dnsNames.0"), "reckon-webhook.123.svc")
	w.equal("the Secret", at(serving, "spec.secretName"),
		at(byName["Deployment reckon-webhook"], "spec.template.spec.volumes.0.secret.secretName"))
	w.equal("the authority", at(byName[fmt.Sprint("Issuer ", at(serving, "spec.issuerRef.name"))], "spec.ca.secretName"),
		at(byName["Certificate reckon-webhook-ca"], "spec.secretName"))
	w.equal("the injection", hooks.GetAnnotations()["cert-manager.io/inject-ca-from"], "123/reckon-webhook")
	w.must(admin.Create(t.Context(), hooks, client.DryRunAll))
}

func TestAReplicaFinishesItsReviewsWhileAnotherGoesOn(t *testing.T) {
	w := newWorld(t)
	w.create(hpaOn("shop", "web", "apps/v1 Deployment web"))
	pair, account := w.newKeyPair(), w.reviewersAccount(controller.Options{CachedReads: true})
	leaving, staying := w.serve(account, pair, "serve"), w.serve(account, pair, "serve")
	review := reviewOf(creationOf(hpaOn("shop", "again", "apps/v1 Deployment web")))
	code, _ := w.status(leaving, "/readyz")
	w.equal("ready", code, http.StatusOK)

	// The server asks for the body once the review is under way, and gets it only after the signal.
	body, writer := io.Pipe()
	begun, answered, caller := make(chan struct{}), make(chan string, 1), pair.client()
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() { close(begun) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, leaving.url, body)
	w.must(err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Expect": {"100-continue"}}
	caller.Transport.(*http.Transport).ExpectContinueTimeout = patience
	go func() {
		var text []byte
		response, err := caller.Do(request)
		if err == nil {
			text, err = io.ReadAll(response.Body)
		}
		answered <- fmt.Sprint(string(text), err)
	}()
	<-begun
	leaving.signal()
	w.poll("new reviews to be turned away", func() bool {
		_, err := post(pair.client(), leaving.url, bytes.NewReader(review))
		return err != nil
	})
	code, _ = w.status(leaving, "/readyz")
	w.equal("no longer ready", code, http.StatusServiceUnavailable)
	code, _ = w.status(leaving, "/healthz")
	w.equal("still alive", code, http.StatusOK)
	writer.Write(review)
	writer.Close()
	w.equal("the last review is a whole one", strings.Contains(<-answered, "[hpa.second-autoscaler]"), true)
	w.equal("the exit status", leaving.wait(), 0)

	response, err := post(pair.client(), staying.url, bytes.NewReader(review))
	w.must(err)
	w.equal("the other replica's code", response.Result.Code, int32(http.StatusForbidden))
}

func TestABodyThatIsNoReviewIsRefused(t *testing.T) {
	w := newWorld(t)
	pair := w.newKeyPair()
	running := w.serve(w.reviewersAccount(controller.Options{CachedReads: true}), pair, "serve")
	withoutObject := creationOf(badMaximum("shop"))
	withoutObject.Object.Raw = nil
	for name, bad := range map[string]struct {
		body string
		code int32
	}{
		"too large":  {strings.Repeat(" ", 7<<20), http.StatusRequestEntityTooLarge},
		"empty":      {"", http.StatusBadRequest},
		"cut short":  {`{"request": {`, http.StatusBadRequest},
		"no request": {`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}`, http.StatusBadRequest},
		"no object":  {string(reviewOf(withoutObject)), http.StatusBadRequest},
	} {
		response, err := post(pair.client(), running.url, strings.NewReader(bad.body))
		w.must(err)
		w.equal(name, fmt.Sprint(response.Allowed, response.Result.Code), fmt.Sprint(false, bad.code))
	}
}

func TestTheWebhookNamesWhatIsWrongWithItsInput(t *testing.T) {
	w := newWorld(t)
	pair, kubeconfig := w.newKeyPair(), w.file("kubeconfig", nil)
	w.writeKubeconfig(kubeconfig, server.Config)
	serve := "serve -address=127.0.0.1:0 -status-address=127.0.0.1:0 -cert-dir=" + t.TempDir() + " -kubeconfig=" + kubeconfig
	manifests := "manifests -image=example.com/hook "
	settings := func(text string) string { return " -settings=" + w.file("settings.yaml", []byte(text)) }
	for line, want := range map[string]string{
		"":                 "reckon-webhook serve [flags]",
		"server":           `no command is called "server"`,
		serve + " now":     `takes only flags, got "now"`,
		serve:              "-cert-dir: open ",
		serve + ".missing": "-kubeconfig: ",
		"manifests":        "-image: must name an image",
		manifests:          "either -cert-manager or -ca-bundle",
		manifests + "-ca-bundle=" + w.file("tls.key", pair.key):       "has no PEM certificate",
		manifests + "-cert-manager -replicas=0":                       "-replicas: must be at least 1",
		manifests + "-cert-manager -namespace=Ops":                    "-namespace: a lowercase",
		manifests + "-cert-manager -failure-policy=fail":              "must be Ignore or Fail",
		manifests + "-cert-manager" + settings("rules: {hpa.x: off}"): `no rule is called "hpa.x"`,
		serve + settings("warnonly: true"):                            "warnonly",
		serve + settings("warnOnly: true\nwarnOnly: false"):           "line 2",
		serve + settings("warnOnly: true\n---\nrules: {}"):            "more than one document",
		serve + settings("rules: {worker.pool-rolls: block}"):         "worker.pool-rolls",
	} {
		status, stdout, stderr := w.webhookCommand(strings.Fields(line)...)
		if status != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q gave %d, %q and %q; want 2 and %q", line, status, stdout, stderr, want)
		}
	}

	all := w.printed("-ca-bundle", w.file("both.pem", append(pair.key, pair.certificates...)))
	w.equal("only certificates are printed", at(all[len(all)-1], "webhooks.0.clientConfig.caBundle"),
		base64.StdEncoding.EncodeToString(pair.certificates))
}
