package controller_test

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"reckon/controller"
)

// askOPA evaluates the example's policy with the real OPA. config is its data.reckon_webhook.
func (w *world) askOPA(config map[string]string, manifest string) admissionv1.AdmissionResponse {
	w.Helper()
	find := exec.Command("../../../tests/tools/find-opa")
	find.Stderr = os.Stderr
	opa, err := find.Output()
	w.must(err)
	data, err := json.Marshal(map[string]any{"reckon_webhook": config})
	w.must(err)
	eval := exec.Command(strings.TrimSpace(string(opa)), "eval", "--strict", "--fail", "--format=raw", "--stdin-input",
		"--data=../../../examples/opa/reckon.rego", "--data="+w.file("data.json", data), "data.reckon.review")
	eval.Stdin, eval.Stderr = bytes.NewReader(reviewOf(creationOf(manifest))), &w.logs
	text, err := eval.Output()
	w.logs.Write(text)
	w.must(err)
	var review admissionv1.AdmissionReview
	w.must(json.Unmarshal(text, &review))
	w.equal("the kind", review.APIVersion+" "+review.Kind, "admission.k8s.io/v1 AdmissionReview")
	w.equal("the uid", string(review.Response.UID), "review-1")
	return *review.Response
}

func TestOPAPassesOnTheWebhooksAnswerAndOtherwiseFailsClosed(t *testing.T) {
	w := newWorld(t)
	pair := w.newKeyPair()
	running := w.serve(w.reviewersAccount(controller.Options{CachedReads: true}), pair, "serve")
	config := map[string]string{"url": running.url, "ca_file": w.file("ca.crt", pair.certificates)}
	sound := workload("Deployment", "shop", "web", "web")

	w.equal("a sound change is allowed", w.askOPA(config, sound).Allowed, true)
	denied := w.askOPA(config, badMaximum("shop"))
	w.equal("denied", !denied.Allowed && strings.HasPrefix(denied.Result.Message, "[hpa.max-pods-invalid]"), true)
	warned := w.askOPA(config, strings.Replace(badMaximum("shop"), "max-pods", "enable-hpa-enforcement", 1))
	w.equal("warned", warned.Allowed && strings.HasPrefix(strings.Join(warned.Warnings, ""), "[hpa.opt-in-suspect]"), true)

	failsClosed := func(config map[string]string, cause string) {
		t.Helper()
		if got := w.askOPA(config, sound); got.Allowed || !strings.Contains(got.Result.Message, cause) {
			t.Errorf("want a refusal with %q, got %v", cause, got)
		}
	}
	failsClosed(nil, "data.reckon_webhook")
	failsClosed(map[string]string{"url": running.url, "ca_file": config["ca_file"] + ".missing"}, "no such file")
	failsClosed(map[string]string{"url": running.url, "ca_file": w.file("other.crt", w.newKeyPair().certificates)}, "x509")
	failsClosed(map[string]string{"url": running.url + "d", "ca_file": config["ca_file"]}, "404")
	for _, body := range []string{
		`ok`, `{}`, `{"response": {"uid": "another", "allowed": true}}`, `{"response": {"uid": "review-1", "allowed": "true"}}`,
	} {
		other := httptest.NewTLSServer(http.HandlerFunc(func(to http.ResponseWriter, _ *http.Request) { fmt.Fprint(to, body) }))
		defer other.Close()
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: other.Certificate().Raw})
		failsClosed(map[string]string{"url": other.URL, "ca_file": w.file("ca.crt", authority)}, "no review")
	}
	running.signal()
	running.wait()
	failsClosed(config, "refused")
}
