package controller_test

import (
	"context"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon/controller"
)

// webhookOptions has the API server ask only about objects with the label "reviewed", so other tests need no webhook.
func webhookOptions() envtest.WebhookInstallOptions {
	hook := registrationv1.ValidatingWebhook{
		Name:                    "reckon.example.com",
		AdmissionReviewVersions: []string{"v1"},
		SideEffects:             ptr.To(registrationv1.SideEffectClassNone),
		TimeoutSeconds:          ptr.To[int32](30),
		ObjectSelector:          &metav1.LabelSelector{MatchLabels: map[string]string{"reviewed": "true"}},
		ClientConfig:            registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Path: ptr.To("validate")}},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Update},
			Rule:       registrationv1.Rule{APIGroups: []string{nodeConfig.Group}, APIVersions: []string{"*"}, Resources: []string{"nodes"}},
		}},
	}
	return envtest.WebhookInstallOptions{
		LocalServingHost: "127.0.0.1",
		MaxTime:          patience,
		ValidatingWebhooks: []*registrationv1.ValidatingWebhookConfiguration{{
			ObjectMeta: metav1.ObjectMeta{Name: "reckon"}, Webhooks: []registrationv1.ValidatingWebhook{hook},
		}},
	}
}

func TestTheWebhookRefusesAForbiddenProfile(t *testing.T) {
	w := newWorld(t)
	w.seed("latency.yaml")
	w.actAs(controller.Options{}, "admission.respond")
	w.start(func(mgr manager.Manager) error {
		validator, err := controller.NewValidator(mgr, controller.Options{})
		mgr.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: validator})
		return err
	})
	config, warnings := rest.CopyConfig(server.Config), &warningLog{}
	config.WarningHandlerWithContext = warnings
	user, err := client.New(config, client.Options{})
	w.must(err)
	set := func(profile string) error {
		patch := `{"metadata": {"labels": {"reviewed": "true"}}, "spec": {"workerLatencyProfile": "` + profile + `"}}`
		return user.Patch(t.Context(), w.get(nodeConfig, "", "cluster"), client.RawPatch(types.MergePatchType, []byte(patch)))
	}
	w.await("the webhook to listen", func() bool { return set("Default") == nil })
	// The clean-up comes after the webhook has stopped.
	defer func() { w.patch(w.get(nodeConfig, "", "cluster"), `{"metadata": {"labels": null}}`) }()

	err = set("LowUpdateSlowReaction")
	w.equal("forbidden", apierrors.IsForbidden(err), true)
	w.fails(err, "[latency.extreme-transition] spec.workerLatencyProfile: ")
	w.must(set("MediumUpdateAverageReaction"))
	w.equal("warnings", warnings.String(), "")

	// These rules need the operator and its revision, which the handler has to load. The nodes still run Default.
	w.setStatus(w.get(operator, "", "cluster"), `{"conditions": [{"type": "WorkerLatencyProfileProgressing", "status": "True"}]}`)
	w.fails(set("LowUpdateSlowReaction"), `the operator refuses this: a running cluster cannot go from "Default"`)
	w.must(set("Default"))
	w.equal("warned of the rollout", strings.HasPrefix(warnings.String(), "[latency.rollout-in-progress]"), true)
}

type warningLog struct{ strings.Builder }

func (l *warningLog) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	l.WriteString(text)
}
